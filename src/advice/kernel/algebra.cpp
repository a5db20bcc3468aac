#include "advice/kernel/algebra.h"

#include <algorithm>

#include "support/format.h"

namespace shmemtune::symbolic {
namespace {

constexpr std::int64_t greatest_multiple = 1 << 20;
constexpr std::size_t longest_text = 120;
constexpr std::size_t most_terms = 24;

std::int64_t wrapping(std::int64_t a, std::int64_t b, std::int64_t factor) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) +
                                     static_cast<std::uint64_t>(b) *
                                         static_cast<std::uint64_t>(factor));
}

std::int64_t bounded_product(std::int64_t a, std::int64_t b) {
    std::int64_t product = 0;
    if (!__builtin_mul_overflow(a, b, &product)) return std::max(product, -endless);
    return (a < 0) == (b < 0) ? endless : -endless;
}

/// `limit` is the end that a bound may safely move to.
std::int64_t bounded_sum(std::int64_t a, std::int64_t b, std::int64_t limit) {
    std::int64_t sum = 0;
    if (a == limit || b == limit || __builtin_add_overflow(a, b, &sum)) return limit;
    return std::max(sum, -endless);
}

std::int64_t multiple_of(const Term& term) {
    return std::min(power_of_two_in(term.factor) * term.atom->multiple, greatest_multiple);
}

}  // namespace

Range operator+(Range a, Range b) {
    return {bounded_sum(a.least, b.least, -endless), bounded_sum(a.most, b.most, endless)};
}

Range operator*(Range a, Range b) {
    const auto [least, most] =
        std::minmax({bounded_product(a.least, b.least), bounded_product(a.least, b.most),
                     bounded_product(a.most, b.least), bounded_product(a.most, b.most)});
    return {least, most};
}

Range hull(Range a, Range b) {
    return {std::min(a.least, b.least), std::max(a.most, b.most)};
}

std::int64_t floor_divide(std::int64_t number, std::int64_t positive) {
    return number / positive - (number % positive < 0 ? 1 : 0);
}

std::int64_t power_of_two_in(std::int64_t number) {
    const auto bits = static_cast<std::uint64_t>(number | greatest_multiple);
    return static_cast<std::int64_t>(bits & (~bits + 1));
}

std::int64_t Sum::at(std::size_t thread) const {
    return table ? wrapping(constant, table->entries[thread], 1) : constant;
}

std::optional<std::int64_t> Sum::number() const {
    return table || !terms.empty() ? std::nullopt : std::optional(constant);
}

const Atom* Sum::only_atom() const {
    const bool is_bare = constant == 0 && !table && terms.size() == 1 && terms[0].factor == 1;
    return is_bare ? terms[0].atom : nullptr;
}

const Atom* Sum::pointer() const {
    const Atom* found = nullptr;
    for (const Term& term : terms) {
        if (!term.atom->is_pointer) continue;
        if (found || term.factor != 1) return nullptr;
        found = term.atom;
    }
    return found;
}

Uniformity Sum::level_of_terms() const {
    Uniformity widest = Uniformity::grid;
    for (const Term& term : terms) widest = std::max(widest, term.atom->level);
    return widest;
}

Uniformity Sum::level() const {
    return std::max(level_of_terms(), table ? table->level : Uniformity::grid);
}

Range Sum::range_of_terms() const {
    Range total{0, 0};
    for (const Term& term : terms)
        total = total + term.atom->range * Range{term.factor, term.factor};
    return total;
}

Range Sum::range() const {
    return range_of_terms() + Range{constant, constant} + (table ? table->range : Range{0, 0});
}

std::int64_t Sum::multiple_of_terms() const {
    std::int64_t common = greatest_multiple;
    for (const Term& term : terms) common = std::min(common, multiple_of(term));
    return common;
}

std::int64_t Sum::multiple() const {
    return std::min({multiple_of_terms(), power_of_two_in(constant),
                     table ? table->multiple : greatest_multiple});
}

std::string Sum::text() const {
    std::vector<std::string> parts;
    for (const Term& term : terms) {
        parts.push_back(term.factor == 1 ? term.atom->text
                                         : formatted("{}*{}", term.factor, term.atom->text));
    }
    if (table) parts.push_back(formatted("thread#{}", table->id));
    if (constant != 0 || parts.empty()) parts.push_back(std::to_string(constant));
    return join(parts, " + ");
}

Value Algebra::of(Sum sum) {
    return &*sums_.insert(std::move(sum)).first;
}

Value Algebra::constant(std::int64_t number) {
    return of({.constant = number});
}

Value Algebra::per_thread(const std::function<std::int64_t(std::size_t)>& entry) {
    const std::int64_t first = entry(0);
    Table table{.entries = std::vector<std::int64_t>(threads_),
                .level = Uniformity::warp,
                .range = {0, 0},
                .id = tables_.size()};
    std::uint64_t hash = 0;
    std::int64_t bits = 0;
    for (std::size_t thread = 1; thread < threads_; ++thread) {
        const std::int64_t number = table.entries[thread] = wrapping(entry(thread), first, -1);
        if (thread % warp_size != 0 && number != table.entries[thread - 1])
            table.level = Uniformity::unknown;
        table.range = hull(table.range, {number, number});
        hash = hash * 1099511628211U + static_cast<std::uint64_t>(number);
        bits |= number;
    }
    if (bits == 0) return constant(first);
    table.multiple = power_of_two_in(bits);
    for (auto [known, end] = tables_.equal_range(hash); known != end; ++known) {
        if (known->second.entries == table.entries) return of({first, &known->second});
    }
    return of({first, &tables_.emplace(hash, std::move(table))->second});
}

Value Algebra::fresh(Atom atom) {
    if (atom.range.least == atom.range.most && !atom.is_pointer) return constant(atom.range.least);
    atom.id = atoms_.size();
    if (atom.text.empty() || atom.text.size() > longest_text)
        atom.text = "#" + std::to_string(atom.id);
    return of(&atoms_.emplace_back(std::move(atom)));
}

Value Algebra::derived(Atom atom) {
    Value& known = derived_[{atom.operation, atom.operands}];
    if (known) return known;
    for (const Value operand : atom.operands) {
        atom.level = std::max(atom.level, operand->level());
        atom.may_be_huge = atom.may_be_huge || operand->may_be_huge();
    }
    return known = fresh(std::move(atom));
}

Value Algebra::add(Value a, Value b, std::int64_t factor) {
    Sum sum{wrapping(a->constant, b->constant, factor), a->table, a->terms};
    if (b->table && !a->table && factor == 1) {
        sum.table = b->table;
    } else if (b->table) {
        const Value scaled = combine("*", of({0, b->table}), constant(factor));
        sum.table = (a->table ? combine("+", of({0, a->table}), scaled) : scaled)->table;
    }
    for (const Term& term : b->terms) {
        auto place = std::ranges::lower_bound(sum.terms, term.atom->id, {},
                                              [](const Term& other) { return other.atom->id; });
        if (place == sum.terms.end() || place->atom != term.atom)
            place = sum.terms.insert(place, {term.atom, 0});
        place->factor = wrapping(place->factor, term.factor, factor);
        if (place->factor == 0) sum.terms.erase(place);
    }
    // An unrolled accumulation would otherwise cost the square of its length.
    if (sum.terms.size() > most_terms && !sum.pointer())
        return fresh({.level = sum.level(), .range = sum.range(), .multiple = sum.multiple()});
    return of(std::move(sum));
}

Value Algebra::either(Value a, Value b, Uniformity level) {
    if (a == b || !a || !b) return a == b ? a : nullptr;
    Sum shared{a->constant == b->constant ? a->constant : 0,
               a->table == b->table ? a->table : nullptr};
    for (const Term& term : a->terms) {
        if (includes(b->terms, term)) shared.terms.push_back(term);
    }
    const Value common = of(std::move(shared));
    a = add(a, common, -1);
    b = add(b, common, -1);
    Atom rest{.level = std::max({level, a->level(), b->level()}),
              .range = hull(a->range(), b->range()),
              .multiple = std::min(a->multiple(), b->multiple()),
              .may_be_huge = a->may_be_huge() || b->may_be_huge()};
    if (a->pointer() && b->pointer()) {
        rest.is_pointer = true;
        if (a->pointer()->space == b->pointer()->space) rest.space = a->pointer()->space;
    }
    return add(common, fresh(std::move(rest)));
}

Value Algebra::select(const Threads& threads, Value a, Value b, Uniformity level) {
    if (a == b || !a || !b || a->terms != b->terms) return either(a, b, level);
    return add(of({.terms = a->terms}), per_thread([&](std::size_t thread) {
                   return (threads[thread] ? a : b)->at(thread);
               }));
}

Value Algebra::among(Value value, const Threads& threads) {
    if (!value->table) return value;
    std::optional<std::int64_t> only;
    for (std::size_t thread = 0; thread < threads_; ++thread) {
        if (!threads[thread]) continue;
        if (only && *only != value->at(thread)) return value;
        only = value->at(thread);
    }
    return of({only.value_or(0), nullptr, value->terms});
}

}  // namespace shmemtune::symbolic
