#pragma once

#include "advice/kernel/algebra.h"
#include "advice/kernel/launch.h"

namespace shmemtune::symbolic {

/// By the index of the variable.
using Values = std::vector<Value>;

/// Gives expressions and calls their values.
class Evaluator {
public:
    Evaluator(const Kernel& kernel, Launch& launch, Algebra& algebra);

    [[nodiscard]] const Values& at_entry() const { return at_entry_; }

    /// The value holds for these threads only. A variable that has none is given one.
    Value evaluate(const Expression& expression, Values& values, const Threads& threads);
    /// What an api call, an intrinsic or an opaque statement returns.
    Value result_of(const Statement& statement, const std::vector<Value>& operands);
    /// The value that the user assumes for the variable, or else the one given.
    Value assigned(std::size_t variable, Value value);

    void store(Value address, Value value);

private:
    void define_builtins();
    void define_variable(std::size_t index);
    Value unwrapped(const Expression& expression, Values& values, const Threads& threads);
    Value load(Value address);
    Value shuffle(Value value, Value lane);
    Value result_of(const ApiFunction& api, const std::vector<Value>& operands);
    Value with_linear_index(Value value);

    const Kernel& kernel_;
    Launch& launch_;
    Algebra& algebra_;
    Values at_entry_;  ///< An object's is its address.
    std::map<std::string, Value, std::less<>> builtins_;
    Value linear_index_ = nullptr;
    Value flattened_index_ = nullptr;  ///< The same as a formula, if the block's shape is unknown.
    Value dynamic_shared_ = nullptr;
    std::map<Value, Value> shared_tickets_;  ///< By address.
};

}  // namespace shmemtune::symbolic
