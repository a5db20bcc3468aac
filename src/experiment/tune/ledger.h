#pragma once

#include <chrono>

#include "experiment/paired/stored_runner.h"

namespace shmemtune::tune {

/// The store of a run, with its decisions and its clock. Nothing that it starts outlasts the time.
class Ledger : public ArmRunner {
public:
    Ledger(Journal& journal, StoredRunner& stored, std::optional<double> budget_seconds);

    ArmOutput run(const Arm& arm, const std::string& purpose, std::chrono::seconds limit) override;

    [[nodiscard]] const Journal& journal() const { return journal_; }
    [[nodiscard]] bool is_live() const { return stored_.is_live(); }

    /// A decision is written once, and is never made again.
    void decide(const std::string& name, const std::string& value);
    void decide_numbers(const std::string& name, const std::vector<double>& numbers);
    [[nodiscard]] std::optional<std::string> decided(const std::string& name) const;

    /// Empty if it is not decided. Throws InputError if there are fewer than `least`.
    [[nodiscard]] std::vector<double> numbers(const std::string& name, std::size_t least) const;

    /// A stored number as an index. Throws InputError unless it is below `count`.
    [[nodiscard]] std::size_t index_below(double number, std::size_t count) const;
    [[noreturn]] void refuse_damage() const;

    /// The last command was ended for lack of time, which is not its fault.
    [[nodiscard]] bool was_stopped() const { return was_stopped_; }

    /// Of all commands, in every sitting.
    [[nodiscard]] double command_seconds() const { return command_seconds_; }

    /// Less what it takes to end a command that will not stop. Infinite without a budget of time.
    [[nodiscard]] double seconds_left() const;

    /// The tuner's own time, for each command of this sitting.
    [[nodiscard]] double overhead() const;

private:
    [[nodiscard]] double own_seconds() const;

    Journal& journal_;
    StoredRunner& stored_;
    std::optional<double> budget_seconds_;
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    std::size_t commands_ = 0;
    int breaks_ = 0;
    double command_seconds_ = 0;
    double fresh_seconds_ = 0;
    bool was_stopped_ = false;
};

}  // namespace shmemtune::tune
