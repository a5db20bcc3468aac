#include <algorithm>

#include "advice/kernel/algebra.h"
#include "support/text.h"

/// Integers that leave the range of their type.
namespace shmemtune::symbolic {
namespace {

constexpr std::string_view wrapped_difference = "unsigned";

Range range_of(IntegerType type) {
    const int value_bits = type.bits - (type.is_signed ? 1 : 0);
    const std::int64_t most = value_bits >= 63 ? endless : (std::int64_t{1} << value_bits) - 1;
    return {!type.is_signed ? 0 : most == endless ? -endless : -most - 1, most};
}

bool lies_in(Range inner, Range outer) {
    return hull(inner, outer) == outer;
}

/// With each open end moved close by. So `tid + n` fits an int, but `tid - n` may be negative, and
/// the product with a hash's factor overflows.
Range likely_range(Value value) {
    constexpr std::int64_t small = 2;
    Range total = Sum{value->constant, value->table}.range();
    for (const auto& [atom, factor] : value->terms) {
        Range range = atom->range == Range{} ? Range{0, small} : atom->range;
        if (range.most == endless) range.most = std::max(range.least, small);
        if (range.least == -endless) range.least = std::min(range.most, -small);
        total = total + (atom->may_be_huge ? atom->range : range) * Range{factor, factor};
    }
    return total;
}

const Atom* wrapped_difference_in(Value value) {
    const Atom* atom = value->only_atom();
    return atom && atom->operation == wrapped_difference ? atom : nullptr;
}

}  // namespace

bool Sum::may_be_huge() const {
    constexpr Range moderate{-(std::int64_t{1} << 31), std::int64_t{1} << 31};
    return !lies_in(likely_range(this), moderate);
}

Value Algebra::wrap(Value value, IntegerType type) {
    const Range limits = range_of(type);
    const bool is_wide = type.bits >= 32;
    const Range range = is_wide ? likely_range(value) : value->range();
    if (lies_in(range, limits) || (is_wide && value->pointer())) return value;
    const bool is_a_difference =
        is_wide && !type.is_signed && lies_in(range, range_of({type.bits, true}));
    if (type.bits >= 63 || (is_a_difference && !value->terms.empty())) {
        return derived({.operation = std::string(wrapped_difference),
                        .operands = {value, constant(type.bits)},
                        .level = Uniformity::grid,
                        .range = limits,
                        .multiple = value->multiple(),
                        .may_be_huge = true});
    }
    const Value least = constant(limits.least);
    return add(binary("&", add(value, least, -1), constant(limits.most - limits.least)), least);
}

/// As in `gid - 32 < 32`: a difference below zero is larger than the other side.
Value Algebra::compare_wrapped(std::string_view operation, Value a, Value b) {
    if (!is_one_of(operation, {"<", "<=", ">", ">=", "==", "!="})) return nullptr;
    const bool is_left = wrapped_difference_in(a) != nullptr;
    const Atom* wrapped = wrapped_difference_in(is_left ? a : b);
    if (!wrapped) return nullptr;
    const IntegerType half{std::min(static_cast<int>(wrapped->operands[1]->constant) - 1, 62),
                           false};
    const Value other = is_left ? b : a;
    if (wrapped_difference_in(other) || !lies_in(likely_range(other), range_of(half)))
        return nullptr;

    const Value difference = wrapped->operands[0];
    const Value plain =
        is_left ? binary(operation, difference, b) : binary(operation, a, difference);
    if (operation == "==" || operation == "!=") return plain;
    if (other->range().least < 0) return nullptr;  // It may have wrapped round too.
    const Value wraps = is_negative(difference);
    return operation.starts_with('<') == is_left ? logical("&&", is_zero(wraps), plain)
                                                 : logical("||", wraps, plain);
}

}  // namespace shmemtune::symbolic
