#include "advice/kernel/induction.h"

namespace shmemtune::symbolic {
namespace {

/// Past this, nothing is guessed any more.
constexpr int most_failures = 24;

bool has_pointer(Value value) {
    return std::ranges::any_of(value->terms,
                               [](const Term& term) { return term.atom->is_pointer; });
}

/// The pointer that it derives from, or zero.
Value base_of(Value value, Algebra& algebra) {
    return value->pointer() ? algebra.of(value->pointer()) : algebra.constant(0);
}

}  // namespace

Induction::Induction(const Statement& loop) {
    collect(loop.body);
    collect(loop.other);
}

void Induction::collect(const std::vector<Statement>& body) {
    for (const Statement& statement : body) {
        if (statement.result) changes_.try_emplace(*statement.result);
        collect(statement.body);
        collect(statement.other);
    }
}

void Induction::generalise(Values& values, Value round, Algebra& algebra) const {
    for (const auto& [variable, change] : changes_) {
        Value& value = values[variable];
        if (failures_ > most_failures) value = nullptr;
        if (!value || change.kind == Change::Kind::none) continue;
        if (change.kind == Change::Kind::constant_step) {
            value = algebra.add(value, round, change.step);
        } else if (change.kind == Change::Kind::uniform_step) {
            const Range range{change.may_fall ? -endless : 0, change.may_rise ? endless : 0};
            value = algebra.add(
                value, algebra.fresh(
                           {.level = change.level, .range = range, .multiple = change.multiple}));
        } else {
            const Value any = algebra.fresh({.level = std::max(change.level, value->level())});
            value = change.keeps_pointer ? algebra.add(base_of(value, algebra), any) : any;
        }
    }
}

bool Induction::confirm(const Values& before, const Values& at_head, const Values& at_end,
                        const Threads& threads, Uniformity parting, Algebra& algebra) {
    if (failures_ > most_failures) return true;
    bool holds = parting <= exit_level_;
    exit_level_ = std::max(exit_level_, parting);
    for (auto& [variable, change] : changes_) {
        if (!before[variable]) continue;
        const Value end = at_end[variable] ? at_end[variable] : algebra.fresh({});
        const Value step = algebra.among(algebra.add(end, at_head[variable], -1), threads);
        const Change guess = change;
        if (change.kind == Change::Kind::none && step->number()) {
            change.step = step->constant;
            if (change.step != 0) change.kind = Change::Kind::constant_step;
        } else if (step->number() != change.step) {
            const bool is_a_step = !step->table && !has_pointer(step);
            change.kind =
                std::max(change.kind, is_a_step ? Change::Kind::uniform_step : Change::Kind::any);
        }
        if (change.kind == Change::Kind::any) {
            change.level = std::max(change.level, end->level());
            if (end->pointer() != before[variable]->pointer()) change.keeps_pointer = false;
        } else {
            change.level = std::max(change.level, step->level());
            change.multiple = std::min(change.multiple, step->multiple());
            change.may_rise = change.may_rise || step->range().most > 0;
            change.may_fall = change.may_fall || step->range().least < 0;
        }
        holds = holds && change == guess;
    }
    if (!holds && ++failures_ > most_failures) exit_level_ = Uniformity::unknown;
    return holds;
}

void Induction::blur(Values& values, const Values& before, Uniformity parting,
                     Algebra& algebra) const {
    if (parting == Uniformity::grid) return;
    for (const auto& entry : changes_) {
        Value& value = values[entry.first];
        if (!value || value == before[entry.first] || value->terms.empty()) continue;
        const Atom* pointer = value->pointer();
        const Value kept = pointer && pointer->base ? algebra.of(pointer) : algebra.constant(0);
        const Value rest = algebra.add(value, kept, -1);
        value = algebra.add(kept, algebra.fresh({.level = std::max(parting, rest->level()),
                                                 .range = rest->range(),
                                                 .multiple = rest->multiple(),
                                                 .may_be_huge = rest->may_be_huge()}));
    }
}

Rounds count_rounds(Value condition, Value round, const Threads& threads, Algebra& algebra) {
    Rounds rounds{.level = algebra.apply("!", {condition})->level()};
    const Atom* test = condition->only_atom();
    if (!test || test->operation != "<") return rounds;
    const Value distance = test->operands[0];
    const auto term = std::ranges::find(distance->terms, round->only_atom(), &Term::atom);
    if (term == distance->terms.end() || term->factor <= 0) return rounds;

    // The loop goes on while start + step * round is negative.
    const std::int64_t step = term->factor;
    const Value start = algebra.add(distance, round, -step);
    const Range terms = start->range_of_terms();
    const auto rounds_of = [&](std::size_t thread) {
        const std::int64_t least = (terms + Range{start->at(thread), start->at(thread)}).least;
        return least == -endless ? endless : std::max<std::int64_t>(-floor_divide(least, step), 0);
    };
    std::int64_t most = 0;
    for (std::size_t thread = 0; thread < algebra.threads(); ++thread) {
        if (threads[thread]) most = std::max(most, rounds_of(thread));
    }
    if (most == endless || most == 0) return rounds;
    rounds.most = most;
    if (start->terms.empty() && start->table)
        rounds.level = algebra.among(algebra.per_thread(rounds_of), threads)->level();
    // With one round, who enters says it all.
    if (most == 1) rounds.level = Uniformity::grid;
    return rounds;
}

}  // namespace shmemtune::symbolic
