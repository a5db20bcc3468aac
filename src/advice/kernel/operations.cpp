#include <algorithm>
#include <bit>

#include "advice/kernel/algebra.h"

/// C's operators on sums.
namespace shmemtune::symbolic {
namespace {

using Number = std::int64_t;
using Bits = std::uint64_t;
using Operator = Number (*)(Number, Number);

constexpr std::size_t most_products = 16;
constexpr Range boolean{0, 1};

/// A division by zero is in a thread that does not get there, so any result will do.
Operator operator_named(std::string_view name) {
    static const std::map<std::string_view, Operator> operators{
        {"+", [](Number a, Number b) { return Number(Bits(a) + Bits(b)); }},
        {"*", [](Number a, Number b) { return Number(Bits(a) * Bits(b)); }},
        {"/", [](Number a, Number b) { return b == 0 || b == -1 ? Number(-Bits(a)) : a / b; }},
        {"%", [](Number a, Number b) { return b == 0 || b == -1 ? 0 : a % b; }},
        {"<<", [](Number a, Number b) { return Number(Bits(a) << (b & 63)); }},
        {">>", [](Number a, Number b) { return a >> (b & 63); }},
        {"&", [](Number a, Number b) { return a & b; }},
        {"|", [](Number a, Number b) { return a | b; }},
        {"^", [](Number a, Number b) { return a ^ b; }},
        {"<", [](Number a, Number b) { return Number(a < b); }},
        {"==", [](Number a, Number b) { return Number(a == b); }},
        {"min", [](Number a, Number b) { return std::min(a, b); }},
        {"max", [](Number a, Number b) { return std::max(a, b); }}};
    const auto found = operators.find(name);
    return found == operators.end() ? nullptr : found->second;
}

Atom operation_on(std::string_view operation, std::vector<Value> operands, Range range = {},
                  Number multiple = 1) {
    return {std::string(operation), std::move(operands), Uniformity::grid, range, multiple};
}

bool is_power_of_two(Number number) {
    return number > 0 && std::has_single_bit(Bits(number));
}

const Atom* choice_in(Value value) {
    const bool is_choice = value->terms.size() == 1 && value->terms[0].atom->operation == "choice";
    return is_choice ? value->terms[0].atom : nullptr;
}

Range quotient_range(Range range, Number divisor) {
    return {range.least == -endless ? -endless : floor_divide(range.least, divisor),
            range.most == endless ? endless : range.most / divisor};
}

}  // namespace

Value Algebra::combine(std::string_view operation, Value a, Value b) {
    const Operator function = operator_named(operation);
    if (!a->table && !b->table) return constant(function(a->constant, b->constant));
    Value& known = combined_[{std::string(operation), a, b}];
    if (known) return known;
    return known = per_thread(
               [&](std::size_t thread) { return function(a->at(thread), b->at(thread)); });
}

/// Its factors are sorted, so that the order in which they were written does not matter.
Value Algebra::product(Value a, Value b) {
    Atom atom = operation_on("*", {}, a->range() * b->range(),
                             power_of_two_in(a->multiple() * b->multiple()));
    for (const auto& [value, other] : {std::pair(a, b), std::pair(b, a)}) {
        const Atom* factor = value->only_atom();
        if (factor && factor->operation == "*") {
            atom.operands.insert(atom.operands.end(), factor->operands.begin(),
                                 factor->operands.end());
        } else {
            atom.operands.push_back(value);
        }
        if (factor && factor->block_axis && other->range().least > 0)
            atom.block_axis = factor->block_axis;
        if (factor && factor->counts_whole_warps) atom.counts_whole_warps = true;
    }
    if (atom.operands.size() > most_products) atom.operands = {a, b};
    std::ranges::sort(atom.operands);
    return derived(std::move(atom));
}

Value Algebra::multiply(Value a, Value b) {
    if (a->terms.empty() && b->terms.empty()) return combine("*", a, b);
    if (a->number()) std::swap(a, b);
    Value total = constant(0);
    if (const auto factor = b->number()) return add(total, a, *factor);
    if ((a->terms.size() + 1) * (b->terms.size() + 1) > most_products) return product(a, b);
    total = combine("*", without_terms(a), without_terms(b));
    for (const auto& [value, other] : {std::pair(a, b), std::pair(b, a)}) {
        total = add(total, of({.terms = value->terms}), other->constant);
        if (!other->table) continue;
        for (const Term& term : value->terms)
            total = add(total, product(of(term.atom), of({0, other->table})), term.factor);
    }
    for (const Term& left : a->terms) {
        for (const Term& right : b->terms) {
            total = add(total, product(of(left.atom), of(right.atom)),
                        operator_named("*")(left.factor, right.factor));
        }
    }
    return total;
}

/// Takes out the terms that the divisor divides, which is what turns a global index into a lane.
Value Algebra::divide(Value value, Number divisor, bool rounds_down, bool wants_remainder) {
    Value quotient = constant(0);
    Sum rest{value->constant, value->table};
    for (const Term& term : value->terms) {
        const Value alone = of({.terms = {term}});
        const Number warps = term.atom->counts_whole_warps ? Number(warp_size) : 1;
        if (term.factor % divisor == 0) {
            quotient = add(quotient, of(term.atom), term.factor / divisor);
        } else if ((alone->multiple() * warps) % divisor == 0) {
            Atom part = operation_on("exact /", {alone, constant(divisor)},
                                     quotient_range(alone->range(), divisor));
            if (term.factor > 0) part.block_axis = term.atom->block_axis;
            quotient = add(quotient, derived(std::move(part)));
        } else {
            rest.terms.push_back(term);
        }
    }
    const bool is_exact = rest == Sum();
    if (!rounds_down && !is_exact && (value->range().least < 0 || rest.range().least < 0)) {
        quotient = constant(0);
        rest = *value;
    }
    const Range range = rest.range();
    const Value left = of(std::move(rest));
    if (range.least >= 0 && range.most < divisor) return wants_remainder ? left : quotient;
    const std::string_view name =
        wants_remainder ? (rounds_down ? "&" : "%") : (rounds_down ? ">>" : "/");
    const Value right = constant(!rounds_down      ? divisor
                                 : wants_remainder ? divisor - 1
                                                   : std::countr_zero(Bits(divisor)));
    if (left->terms.empty()) {
        const Value result = combine(name, left, right);
        return wants_remainder ? result : add(quotient, result);
    }
    if (!wants_remainder)
        return add(quotient,
                   derived(operation_on(name, {left, right}, quotient_range(range, divisor))));
    return derived(operation_on(name, {left, right},
                                {rounds_down || range.least >= 0 ? 0 : 1 - divisor, divisor - 1},
                                std::min(left->multiple(), power_of_two_in(divisor))));
}

Value Algebra::is_negative(Value value) {
    if (value->terms.empty()) return combine("<", value, constant(0));
    if (value->range().most < 0 || value->range().least >= 0)
        return constant(value->range().most < 0);
    // What is below the terms' common multiple cannot change the sign: `tid < 32 * n` is by warp.
    const Value rounded = combine("&", without_terms(value), constant(-value->multiple_of_terms()));
    return derived(operation_on("<", {add(of({.terms = value->terms}), rounded)}, boolean));
}

Value Algebra::is_zero(Value value) {
    if (value->terms.empty()) return combine("==", value, constant(0));
    if (!value->range().holds(0)) return constant(0);
    if (const Atom* atom = value->only_atom(); atom && atom->operation == "|")
        return logical("&&", is_zero(atom->operands[0]), is_zero(atom->operands[1]));
    if (const Atom* choice = choice_in(value)) {
        const auto with = [&](Value arm) {
            return is_zero(add(without_terms(value), arm, value->terms[0].factor));
        };
        return conditional(choice->operands[0], with(choice->operands[1]),
                           with(choice->operands[2]));
    }
    return derived(operation_on("==", {value}, boolean));
}

Value Algebra::truth(Value value) {
    return value->is_boolean() ? value : is_zero(is_zero(value));
}

Value Algebra::logical(std::string_view operation, Value a, Value b) {
    const bool is_and = operation == "&&";
    a = truth(a);
    b = truth(b);
    if (a->terms.empty() && b->terms.empty()) return combine(is_and ? "&" : "|", a, b);
    if (b->number()) std::swap(a, b);
    if (a->number()) return (a->constant != 0) == is_and ? b : a;
    return derived(operation_on(operation, {a, b}, boolean));
}

Value Algebra::bitwise(std::string_view operation, Value a, Value b) {
    if (a->is_boolean() && b->is_boolean() && operation != "^")
        return logical(operation == "&" ? "&&" : "||", a, b);
    if (a->number()) std::swap(a, b);
    if (operation != "&") return derived(operation_on(operation, {a, b}));
    const Number mask = std::clamp(b->number().value_or(-endless), -endless, endless - 1);
    if (is_power_of_two(mask + 1)) return divide(a, mask + 1, true, true);
    if (is_power_of_two(-mask)) {
        // A pointer that is rounded down keeps its base.
        if (a->pointer()) return add(a, divide(a, -mask, true, true), -1);
        return multiply(divide(a, -mask, true, false), constant(-mask));
    }
    return derived(operation_on("&", {a, b},
                                b->range().least >= 0 ? Range{0, b->range().most} : Range{},
                                std::max(a->multiple(), b->multiple())));
}

Value Algebra::binary(std::string_view operation, Value a, Value b) {
    if (operation == "+" || operation == "-") return add(a, b, operation == "+" ? 1 : -1);
    if (operation == "*") return multiply(a, b);
    if (const Value result = compare_wrapped(operation, a, b)) return result;
    if (operation == "<") return is_negative(add(a, b, -1));
    if (operation == ">") return binary("<", b, a);
    if (operation == "<=") return binary("<", a, add(b, constant(1)));
    if (operation == ">=") return binary("<=", b, a);
    if (operation == "==") return is_zero(add(a, b, -1));
    if (operation == "!=") return is_zero(binary("==", a, b));
    if (operation == "&&" || operation == "||") return logical(operation, a, b);
    if (a->terms.empty() && b->terms.empty() && operator_named(operation))
        return combine(operation, a, b);
    if (is_one_of(operation, {"&", "|", "^"})) return bitwise(operation, a, b);

    const Range left = a->range();
    const Range right = b->range();
    const Number number = b->number().value_or(-1);
    const bool can_shift = number >= 0 && number < 62;
    if (operation == "<<" && can_shift) return multiply(a, constant(Number(1) << number));
    if (operation == ">>" && can_shift) return divide(a, Number(1) << number, true, false);
    if (operation == "/" || operation == "%") {
        if (number > 0) return divide(a, number, false, operation == "%");
        const Number most = operation == "%" ? std::min(left.most, right.most) : left.most;
        if (left.least >= 0 && right.least >= 0)
            return derived(operation_on(operation, {a, b}, {0, most}));
    }
    if (operation == "min" || operation == "max") {
        const Range gap = add(a, b, -1)->range();
        if (gap.most <= 0 || gap.least >= 0) return (gap.most <= 0) == (operation == "min") ? a : b;
        const Operator pick = operator_named(operation);
        return derived(operation_on(operation, {a, b},
                                    {pick(left.least, right.least), pick(left.most, right.most)},
                                    std::min(a->multiple(), b->multiple())));
    }
    return derived(operation_on(operation, {a, b}));
}

/// Choices form chains and never trees, so that testing one takes linear time.
bool Algebra::keeps_choice(Value a, Value b) {
    if (a->is_boolean() && b->is_boolean()) return true;
    if (!a->terms.empty()) std::swap(a, b);
    return a->terms.empty() && (b->terms.empty() || choice_in(b));
}

Value Algebra::conditional(Value condition, Value a, Value b) {
    if (condition->number()) return condition->constant != 0 ? a : b;
    if (a == condition) a = constant(1);
    if (b == condition) b = constant(0);
    if (a->is_boolean() && b->is_boolean())
        return logical("||", logical("&&", condition, a), logical("&&", is_zero(condition), b));
    if (a != b && !condition->terms.empty() && keeps_choice(a, b)) {
        return derived(operation_on("choice", {condition, a, b}, hull(a->range(), b->range()),
                                    std::min(a->multiple(), b->multiple())));
    }
    Value& known = derived_[{"?:", {condition, a, b}}];
    if (known) return known;
    if (!condition->terms.empty()) return known = either(a, b, condition->level());
    Threads chosen;
    for (std::size_t thread = 0; thread < threads_; ++thread)
        chosen[thread] = condition->at(thread) != 0;
    return known = select(chosen, a, b, condition->level());
}

Value Algebra::apply(std::string_view operation, const std::vector<Value>& operands) {
    if (operands.size() == 2) return binary(operation, operands[0], operands[1]);
    if (operation == "?:" && operands.size() == 3)
        return conditional(truth(operands[0]), operands[1], operands[2]);
    if (operands.size() == 1) {
        if (operation == "!") return is_zero(operands[0]);
        if (operation == "+") return operands[0];
        if (is_one_of(operation, {"neg", "-", "~"}))
            return add(constant(operation == "~" ? -1 : 0), operands[0], -1);
    }
    return derived(operation_on(operation, operands));
}

}  // namespace shmemtune::symbolic
