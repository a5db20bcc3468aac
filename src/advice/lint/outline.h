#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "model/kernel.h"

namespace shmemtune {

/// A constant plus multiples of named unknowns.
struct Sum {
    std::int64_t constant = 0;
    std::map<std::string, std::int64_t> terms;

    [[nodiscard]] std::optional<std::int64_t> number() const;
    /// How far this lies past the other, where the unknowns cancel.
    [[nodiscard]] std::optional<std::int64_t> minus(const Sum& other) const;
};

bool has_part(const Expression& expression, const std::function<bool(const Expression&)>& test);

/// What a kernel's text tells beyond its events: what encloses a statement, and where values come
/// from. A profile bounds what may happen; this gives a case that does happen.
class Outline {
public:
    explicit Outline(const Kernel& kernel);

    [[nodiscard]] std::span<const Statement* const> statements() const { return order_; }
    [[nodiscard]] std::span<const Statement* const> after(const Statement& statement) const;
    [[nodiscard]] std::span<const Statement* const> inside(const Statement& statement) const;

    /// For one thread, in the first round of every loop around the statement.
    [[nodiscard]] Sum first_value(const Expression& value, const Statement& at, int thread) const;

    /// What must hold for the thread to get to the statement in that round. None if it cannot.
    [[nodiscard]] std::optional<std::set<std::string>> conditions(const Statement& at,
                                                                  int thread) const;

    /// Whether a value is sure to differ between two threads in that round.
    [[nodiscard]] bool differs(const Expression& value, const Statement& at, int one,
                               int two) const;

    /// Whether a comparison on the way to the statement has a side that differs between them.
    [[nodiscard]] bool may_part(const Statement& at, int one, int two) const;

    /// The statement that sets a variable before `at` on every path, if there is one.
    [[nodiscard]] const Statement* definition(const Expression& variable,
                                              const Statement& at) const;

    [[nodiscard]] bool is_invariant(const Expression& value, const Statement& loop) const;

    /// The constant by which a value grows in each round.
    [[nodiscard]] std::optional<std::int64_t> step(const Expression& value, const Statement& loop,
                                                   int depth = 0) const;

private:
    struct Guard {
        const Statement* statement;  ///< A branch or a loop.
        bool holds;

        bool operator==(const Guard&) const = default;
    };
    struct Entry {
        std::size_t position;
        std::size_t end;  ///< Past the statements that it holds.
        std::vector<Guard> guards;
    };

    void add(const std::vector<Statement>& block, std::vector<Guard>& guards);
    [[nodiscard]] std::vector<const Statement*> writers(const Expression& variable,
                                                        std::size_t from, std::size_t to) const;
    Sum evaluate(const Expression& value, const Statement& at, int thread, int& budget) const;
    Sum unwrapped(const Expression& value, const Statement& at, int thread, int& budget) const;

    const Kernel& kernel_;
    std::vector<const Statement*> order_;
    std::unordered_map<const Statement*, Entry> entries_;
    std::unordered_map<std::size_t, std::vector<const Statement*>> writers_;
};

}  // namespace shmemtune
