#pragma once

#include "advice/kernel/evaluator.h"

namespace shmemtune::symbolic {

/// A guess at how a loop's rounds change its variables. It starts at "not at all", and only
/// weakens.
class Induction {
public:
    explicit Induction(const Statement& loop);

    /// Turns the values before the loop into those at the start of round `round`.
    void generalise(Values& values, Value round, Algebra& algebra) const;

    /// Weakens the guess until it covers a round that led from `at_head` to `at_end`, and that
    /// threads left by a choice uniform at `parting`. True if it already did.
    bool confirm(const Values& before, const Values& at_head, const Values& at_end,
                 const Threads& threads, Uniformity parting, Algebra& algebra);

    /// Threads that leave in different rounds take different values with them.
    void blur(Values& values, const Values& before, Uniformity parting, Algebra& algebra) const;

    /// At which its breaks and returns are uniform.
    [[nodiscard]] Uniformity exit_level() const { return exit_level_; }

private:
    struct Change {
        enum class Kind { none, constant_step, uniform_step, any };

        Kind kind = Kind::none;
        std::int64_t step = 0;
        Uniformity level = Uniformity::grid;
        std::int64_t multiple = power_of_two_in(0);
        bool may_rise = false;
        bool may_fall = false;
        bool keeps_pointer = true;

        bool operator==(const Change&) const = default;
    };

    void collect(const std::vector<Statement>& body);

    std::map<std::size_t, Change> changes_;  ///< By variable.
    Uniformity exit_level_ = Uniformity::grid;
    int failures_ = 0;
};

struct Rounds {
    std::optional<std::int64_t> most;     ///< Of one thread.
    Uniformity level = Uniformity::grid;  ///< At which their number is uniform.
};

/// For a loop that goes on while `condition`, a function of `round`, holds.
Rounds count_rounds(Value condition, Value round, const Threads& threads, Algebra& algebra);

}  // namespace shmemtune::symbolic
