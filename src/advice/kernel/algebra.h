#pragma once

#include <bitset>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <string_view>

#include "advice/kernel/profile.h"

/// A kernel's values as sums: a constant, a table with an integer for each thread of the block, and
/// multiples of atoms, which stand for all that is not known. Integers wrap only in `wrap`.
namespace shmemtune::symbolic {

inline constexpr std::size_t warp_size = 32;
inline constexpr std::size_t most_threads = 1024;
inline constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

using Threads = std::bitset<most_threads>;

/// Sums and products stop at plus and minus `endless`.
struct Range {
    std::int64_t least = -endless;
    std::int64_t most = endless;

    bool operator==(const Range&) const = default;
    [[nodiscard]] bool holds(std::int64_t number) const {
        return least <= number && number <= most;
    }
};

Range operator+(Range a, Range b);
Range operator*(Range a, Range b);
Range hull(Range a, Range b);
std::int64_t floor_divide(std::int64_t number, std::int64_t positive);

struct Sum;
/// Equal sums have one address. Null is a variable of which nothing is known.
using Value = const Sum*;

struct Atom {
    std::string operation;  ///< "<" and "==" compare their one operand with zero.
    std::vector<Value> operands;
    Uniformity level = Uniformity::unknown;  ///< Never `varying`.
    Range range;
    std::int64_t multiple = 1;  ///< A power of two that divides it.
    std::string text;

    bool is_pointer = false;
    Space space = Space::unknown;
    std::optional<std::size_t> base;

    std::optional<std::size_t>
        block_axis;                   ///< It is blockIdx on this axis times a positive number.
    bool counts_whole_warps = false;  ///< It has an unknown block size as a factor.
    /// An atomic's result: each value is drawn once in the grid, or once in each CTA.
    std::optional<Uniformity> ticket_of;
    bool may_be_huge =
        false;  ///< It comes from a value that wrapped round, so it is not taken to be small.
    std::size_t id = 0;
};

/// Its first entry is zero, and not all are.
struct Table {
    std::vector<std::int64_t> entries;
    Uniformity level = Uniformity::unknown;
    Range range;
    std::int64_t multiple = 1;
    std::size_t id = 0;
};

struct Term {
    const Atom* atom;
    std::int64_t factor;

    auto operator<=>(const Term&) const = default;
};

struct Sum {
    std::int64_t constant = 0;
    const Table* table = nullptr;
    std::vector<Term> terms;  ///< By the atoms' ids.

    auto operator<=>(const Sum&) const = default;

    /// Without the terms.
    [[nodiscard]] std::int64_t at(std::size_t thread) const;
    [[nodiscard]] std::optional<std::int64_t> number() const;
    [[nodiscard]] const Atom* only_atom() const;
    /// The pointer that it derives from, if there is exactly one.
    [[nodiscard]] const Atom* pointer() const;
    [[nodiscard]] Uniformity level_of_terms() const;
    [[nodiscard]] Uniformity level() const;
    [[nodiscard]] Range range_of_terms() const;
    [[nodiscard]] Range range() const;
    [[nodiscard]] bool is_boolean() const { return range().least >= 0 && range().most <= 1; }
    [[nodiscard]] bool may_be_huge() const;
    /// Powers of two.
    [[nodiscard]] std::int64_t multiple_of_terms() const;
    [[nodiscard]] std::int64_t multiple() const;
    [[nodiscard]] std::string text() const;
};

/// The greatest power of two that divides the number, up to a limit.
std::int64_t power_of_two_in(std::int64_t number);

/// Makes and owns the values for one block.
class Algebra {
public:
    explicit Algebra(std::size_t threads) : threads_(threads) {}

    [[nodiscard]] std::size_t threads() const { return threads_; }

    Value constant(std::int64_t number);
    Value per_thread(const std::function<std::int64_t(std::size_t)>& entry);
    /// Equal to no other.
    Value fresh(Atom atom);
    /// One for each operation and operands. They decide its level, unless its own is narrower.
    Value derived(Atom atom);
    Value of(Sum sum);
    Value of(const Atom* atom) { return of({.terms = {{atom, 1}}}); }

    /// a + factor * b.
    Value add(Value a, Value b, std::int64_t factor = 1);
    Value multiply(Value a, Value b);
    /// Any operation of `Expression`.
    Value apply(std::string_view operation, const std::vector<Value>& operands);
    /// What C makes of the value in that type. For 32 bits and more, a part that nothing bounds is
    /// taken to be small.
    Value wrap(Value value, IntegerType type);
    /// One of the two, by a choice that is uniform at `level`. What they share is kept.
    Value either(Value a, Value b, Uniformity level);
    /// `a` for these threads, and `b` for the others.
    Value select(const Threads& threads, Value a, Value b, Uniformity level);
    /// Whether a "?:" of the two stays a formula, so that a later test of it tells which was taken.
    static bool keeps_choice(Value a, Value b);
    /// Drops a table that is the same for all of these threads.
    Value among(Value value, const Threads& threads);

private:
    Value without_terms(Value value) { return of({value->constant, value->table}); }
    Value combine(std::string_view operation, Value a, Value b);
    Value product(Value a, Value b);
    Value divide(Value value, std::int64_t divisor, bool rounds_down, bool wants_remainder);
    Value is_negative(Value value);
    Value is_zero(Value value);
    Value truth(Value value);
    Value logical(std::string_view operation, Value a, Value b);
    Value bitwise(std::string_view operation, Value a, Value b);
    Value binary(std::string_view operation, Value a, Value b);
    /// Null unless one side is a difference that wrapped round in an unsigned type.
    Value compare_wrapped(std::string_view operation, Value a, Value b);
    Value conditional(Value condition, Value a, Value b);

    std::size_t threads_;
    std::set<Sum> sums_;
    std::deque<Atom> atoms_;
    std::multimap<std::uint64_t, Table> tables_;  ///< By a hash of the entries.
    std::map<std::pair<std::string, std::vector<Value>>, Value> derived_;
    std::map<std::tuple<std::string, Value, Value>, Value> combined_;
};

}  // namespace shmemtune::symbolic
