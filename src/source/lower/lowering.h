#pragma once

#include <map>
#include <memory>
#include <utility>

#include "source/lower/lower.h"
#include "source/ptx.h"
#include "source/reading.h"

namespace shmemtune::lowering {

using syntax::Function;
using syntax::Node;
using syntax::Symbol;
using syntax::TokenIndex;
using syntax::Type;

struct Frame;
struct Part;

/// What an expression names or yields, as far as it is known before the kernel runs.
struct Value {
    enum class Kind {
        scalar,    ///< `expression`.
        variable,  ///< `expression`, which can be assigned.
        memory,    ///< What lies at the address `expression`.
        record,    ///< `parts`.
        pointer,   ///< To its one part, which is a local that has no address so far.
        callable,  ///< The function or lambda `callee`. A lambda sees the names of `frame`.
    };

    Kind kind = Kind::scalar;
    Expression expression;
    std::shared_ptr<std::vector<Part>> parts;
    const void* owner = nullptr;  ///< The declaration or the temporary that holds it.
    const Node* callee = nullptr;
    Frame* frame = nullptr;
};

struct Part {
    std::string name;
    Value value;
};

/// A loop or a switch.
struct Breakable {
    std::size_t guards = 0;  ///< How many of the frame's guards lie outside it.
    bool is_switch = false;
    std::optional<Value> continues;  ///< Set in a switch that `continue` leaves.
};

/// One inlined call.
struct Frame {
    const Function* function = nullptr;
    Frame* outer = nullptr;  ///< Of a lambda.
    TokenIndex call = 0;     ///< The place of statements that come from the prelude.
    std::map<const Symbol*, Value> names;
    std::optional<Value> self;
    std::vector<const Symbol*> guards;  ///< Live locals that have a destructor.
    std::vector<std::pair<const Function*, Value>> temporaries;  ///< With their destructors.
    std::vector<Breakable> breakables;
    const std::vector<Statement>* top = nullptr;  ///< Where its unconditional statements go.
    std::optional<Value> result;
    bool leaves_early = false;
    bool has_ended = false;
};

Expression constant(std::int64_t number);
Expression operation(std::string name, std::vector<Expression> operands);
Expression pure(std::string name, std::vector<Expression> operands = {});
Expression builtin(std::string name);
/// What C makes of the value in that type. See Expression::wraps.
Expression wrapped(Expression value, const Type& type);
Value scalar(Expression expression);
Value memory(Expression address);
Value address_of(const Value& value);
bool only_assigns(const std::vector<Statement>& statements);

/// One attempt at a kernel. A local stays a variable until its address is needed as a number; it
/// then joins `escaped`, and the next attempt puts it in memory.
class Lowering {
public:
    Lowering(const syntax::Unit& unit, std::set<const void*>& escaped, const StatementMarks& marks)
        : unit_(unit), escaped_(escaped), marks_(marks) {}

    LoweredKernel run(const Function& kernel);

private:
    // storage.cpp
    Value allocate(const std::string& name, const Type& type, const void* owner,
                   Variable::Kind kind = Variable::Kind::local);
    Value object(const std::string& name, const Type& type, Space space, std::int64_t alignment);
    Value temporary(const std::string& name, bool is_pointer = false);
    Value snapshot(const Expression& value, TokenIndex token);
    Value parameter(const Symbol& symbol);
    Value lookup(const Symbol& symbol);
    Value static_storage(const Symbol& symbol);
    Value dereference(const Value& pointer, const Type& type);
    Value part_of(const Value& whole, const std::string& name, std::int64_t offset);
    Expression read(const Value& value, const Type& type);
    void write(const Value& target, const Value& value, const Type& type, TokenIndex token);
    void bind(Value& slot, const Value& value, const Type& type, TokenIndex token);
    void initialise(Value& slot, const Type& type, const Node& from);
    void initialise_field(Value& whole, const Type::Field& field, const Node& from);
    void initialise_list(Value& slot, const Type& type, const Node& list);

    // expressions.cpp
    Value evaluate(const Node& node);
    Expression number(const Node& node);
    Expression quoted(const Node& node);
    Value member(const Node& node);
    Value cast(const Node& node);
    Value binary(const Node& node);
    Value logical(const Node& node);
    Value assign(const Node& node, bool is_used);
    Value conditional(const Node& node);
    Value lambda(const Node& node);
    Value unfollowed(const Node& node);

    // statements.cpp
    void execute(const Node& node);
    void run_statement(const Node& node);
    void run_unmarked(const Node& node);
    Value block(const Node& node, bool is_value);
    void declare(const Node& node);
    void branch(const Node& node);
    void loop(const Node& node);
    void choice(const Node& node);
    void run_case(const Node& choice, std::size_t label);
    void leave(const Node& node);
    void leave_round(Statement::Kind kind, TokenIndex token);
    void destroy_down_to(std::size_t guards, TokenIndex token, const Symbol* spared = nullptr);
    Statement& emit(Statement::Kind kind, TokenIndex token, std::vector<Expression> operands = {});
    void emit_branch(Expression test, TokenIndex token, std::vector<Statement> body,
                     std::vector<Statement> other = {});
    void append(std::vector<Statement> statements);
    void add_gap(std::string id, std::string message, TokenIndex token);
    [[nodiscard]] TokenIndex visible(TokenIndex token) const;

    template <typename Work>
    std::vector<Statement> collect(const Work& work) {
        std::vector<Statement> statements;
        std::vector<Statement>* const outer = std::exchange(out_, &statements);
        work();
        out_ = outer;
        return statements;
    }

    // calls.cpp
    Value call(const Node& node, bool is_used);
    Value call_api(const Node& node, const ApiFunction& api, bool is_used);
    Value call_function(const Function& function, const Node& node, std::optional<Value> self);
    [[nodiscard]] const Function* only_method_for(const Node& call) const;
    Value pass(const Symbol& parameter, const Node& argument);
    Value call_unknown(const Node& node, const std::string& name, const Function* function);
    void clobber_arguments(const Node& node, const Function* function,
                           const std::vector<Value>& values);

    // intrinsics.cpp
    Value call_prelude(const Function& function, const Node& node);
    Value intrinsic(std::string name, TokenIndex token, std::vector<Expression> operands = {},
                    bool has_result = false);
    void assembly(const Node& node);
    std::optional<Value> instruction(const PtxInstruction& ptx, const Node& node,
                                     const std::vector<Expression>& arguments);

    const syntax::Unit& unit_;
    std::set<const void*>& escaped_;
    const StatementMarks& marks_;
    std::optional<std::size_t> marked_;  ///< The written statement that is being lowered.
    LoweredKernel lowered_;
    std::deque<Frame> frames_;
    std::vector<const Function*> stack_;
    Frame* frame_ = nullptr;
    std::map<const Symbol*, Value> statics_;
    std::vector<Statement>* out_ = nullptr;
};

}  // namespace shmemtune::lowering
