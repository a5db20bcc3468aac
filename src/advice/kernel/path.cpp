#include "advice/kernel/path.h"

#include <algorithm>

namespace shmemtune::symbolic {
namespace {

/// Conditions share their parts, so that following them all could take exponential time.
constexpr int deepest_condition = 12;

enum class Relation { negative, not_negative, zero, not_zero };

Relation opposite(Relation relation) {
    return static_cast<Relation>(static_cast<int>(relation) ^ 1);
}

bool may_hold(Relation relation, Range range) {
    if (relation == Relation::negative) return range.least < 0;
    if (relation == Relation::not_negative) return range.most >= 0;
    return relation == Relation::zero ? range.holds(0) : range != Range{0, 0};
}

template <typename Visit>
void for_each_thread(const Threads& threads, Visit visit) {
    for (std::size_t thread = 0; thread < most_threads; ++thread) {
        if (threads[thread]) visit(thread);
    }
}

/// Records a condition that is not understood.
void thin(Path& path, Uniformity level) {
    if (level != Uniformity::grid) path.ctas_are_exact = false;
    if (path.threads.count() == 1) level = std::min(level, Uniformity::cta);
    if (level == Uniformity::warp && count_warps(path.threads) == 1) level = Uniformity::cta;
    path.level = std::max(path.level, level);
    // In a loop that threads leave apart, even a uniform condition may pick a late round.
    if (path.level > Uniformity::cta) path.threads_are_exact = false;
}

/// The indices in `blocks` for which factor * index + offset stands in the relation.
Range solve(std::int64_t factor, std::int64_t offset, Relation relation, Range blocks) {
    if (relation == Relation::zero || relation == Relation::not_zero) {
        const std::int64_t root = offset % factor == 0 ? -offset / factor : -1;
        if (relation == Relation::zero) return blocks.holds(root) ? Range{root, root} : Range{1, 0};
        return {blocks.least + (root == blocks.least), blocks.most - (root == blocks.most)};
    }
    if (factor < 0) return solve(-factor, -offset - 1, opposite(relation), blocks);
    const std::int64_t last_negative = floor_divide(-offset - 1, factor);
    if (relation == Relation::negative) return {blocks.least, std::min(blocks.most, last_negative)};
    return {std::max(blocks.least, last_negative + 1), blocks.most};
}

/// For a value whose one term is a block index, such as a global thread index.
bool narrow_blocks(Path& path, Value value, Relation relation) {
    constexpr Range safe{-endless / 2, endless / 2};
    if (value->terms.size() != 1 || value->terms[0].atom->operation != "blockIdx") return false;
    const auto [index, factor] = value->terms[0];
    const Range offsets = Sum{value->constant, value->table}.range();
    if (hull(hull(offsets, {factor, factor}), safe) != safe) return false;

    Range& blocks = path.blocks[*index->block_axis];
    std::optional<Range> all;
    bool is_understood = true;
    for_each_thread(Threads(path.threads), [&](std::size_t thread) {
        const Range own = solve(factor, value->at(thread), relation, blocks);
        if (own.least > own.most) return void(path.threads.reset(thread));
        const Range hole = solve(factor, value->at(thread), Relation::zero, own);
        if (all.value_or(own) != own) is_understood = false;
        if (relation == Relation::not_zero && hole.least == hole.most) is_understood = false;
        all = hull(all.value_or(own), own);
    });
    if (!is_understood) thin(path, value->level());
    if (all && *all != blocks) {
        blocks = *all;
        path.level = std::max(path.level, Uniformity::cta);
    }
    return true;
}

/// Block indices and a thread's own part, none of them negative, add up to zero in one CTA only.
bool narrow_to_first_block(Path& path, Value value) {
    const bool is_of_blocks = std::ranges::all_of(
        value->terms, [](const Term& term) { return term.atom->block_axis && term.factor > 0; });
    if (!is_of_blocks || value->range().least < 0) return false;
    for (const Term& term : value->terms) {
        Range& blocks = path.blocks[*term.atom->block_axis];
        if (blocks.least > 0) path.threads.reset();
        blocks = {0, 0};
    }
    path.level = std::max(path.level, Uniformity::cta);
    return true;
}

/// An equation with one solution at most singles out a lane, a warp or a CTA.
void pick_one(Path& path, Value value) {
    std::vector<Term> unshared;
    std::ranges::copy_if(value->terms, std::back_inserter(unshared),
                         [](const Term& term) { return term.atom->level != Uniformity::grid; });
    const Atom* only = unshared.size() == 1 && !value->table ? unshared[0].atom : nullptr;
    if (only && only->block_axis) path.one_block[*only->block_axis] = true;
    if (only && only->ticket_of) {
        if (only->ticket_of == Uniformity::grid) path.one_block = {true, true, true};
        path.one_warp = path.one_warp || only->level > Uniformity::cta;
        path.one_lane = path.one_lane || only->level > Uniformity::warp;
    }
    if (!value->table || value->level_of_terms() > Uniformity::warp) return;

    std::vector<std::pair<std::int64_t, std::size_t>> warps;
    for_each_thread(path.threads, [&](std::size_t thread) {
        warps.emplace_back(value->at(thread), thread / warp_size);
    });
    std::ranges::sort(warps);
    const auto in_two_warps = [](const auto& a, const auto& b) {
        return a.first == b.first && a.second != b.second;
    };
    if (std::ranges::adjacent_find(warps) == warps.end()) path.one_lane = true;
    if (value->level_of_terms() <= Uniformity::cta &&
        std::ranges::adjacent_find(warps, in_two_warps) == warps.end())
        path.one_warp = true;
}

void narrow_by_relation(Path& path, Value value, Relation relation) {
    if (narrow_blocks(path, value, relation)) return;
    const Range terms = value->range_of_terms();
    bool is_understood = true;
    const auto possible = [&](std::size_t thread) {
        const Range range = terms + Range{value->at(thread), value->at(thread)};
        if (!may_hold(relation, range)) return false;
        if (may_hold(opposite(relation), range)) is_understood = false;
        return true;
    };
    if (value->table) {
        for_each_thread(Threads(path.threads),
                        [&](std::size_t thread) { path.threads[thread] = possible(thread); });
    } else if (!possible(0)) {
        path.threads.reset();
    }
    if (is_understood || path.is_dead()) return;
    if (relation == Relation::zero) {
        if (narrow_to_first_block(path, value)) return;
        pick_one(path, value);
    }
    thin(path, value->level());
}

Path narrowed(Path path, Value condition, bool truth, int depth) {
    if (path.is_dead()) return path;
    const Atom* atom = depth < deepest_condition ? condition->only_atom() : nullptr;
    const std::string_view operation = atom ? std::string_view(atom->operation) : "";
    if (operation == "==") return narrowed(std::move(path), atom->operands[0], !truth, depth + 1);
    if (includes(path.conditions, std::pair(condition, truth))) return path;
    if (includes(path.conditions, std::pair(condition, !truth))) return {};
    if (operation == "&&" || operation == "||") {
        Path first = narrowed(path, atom->operands[0], truth, depth + 1);
        if ((operation == "&&") == truth)
            return narrowed(std::move(first), atom->operands[1], truth, depth + 1);
        return joined(first, narrowed(path, atom->operands[1], truth, depth + 1));
    }
    if (operation == "<") {
        narrow_by_relation(path, atom->operands[0],
                           truth ? Relation::negative : Relation::not_negative);
    } else {
        narrow_by_relation(path, condition, truth ? Relation::not_zero : Relation::zero);
    }
    if (operation == "elect" && truth) path.one_lane = true;
    if (!condition->terms.empty()) {
        path.conditions.emplace_back(condition, truth);
        path.history = std::make_shared<char>();
    }
    return path;
}

}  // namespace

Threads first_threads(std::size_t count) {
    return ~Threads() >> (most_threads - count);
}

Threads warp_of(const Threads& threads, std::size_t warp) {
    static const auto masks = [] {
        std::array<Threads, most_threads / warp_size> all;
        for (std::size_t i = 0; i < all.size(); ++i)
            all[i] = first_threads(warp_size) << (i * warp_size);
        return all;
    }();
    return threads & masks.at(warp);
}

std::size_t count_warps(const Threads& threads) {
    std::size_t count = 0;
    for (std::size_t warp = 0; warp < most_threads / warp_size; ++warp)
        count += warp_of(threads, warp).any() ? 1 : 0;
    return count;
}

Uniformity level_within(const Threads& part, const Threads& whole) {
    const Threads rest = whole & ~part;
    if (rest.none()) return Uniformity::grid;
    return count_warps(part) + count_warps(rest) == count_warps(part | rest) ? Uniformity::warp
                                                                             : Uniformity::unknown;
}

Path narrowed(const Path& path, Value condition, bool truth) {
    if (const auto number = condition->number()) return (*number != 0) == truth ? path : Path();
    Path part = narrowed(path, condition, truth, 0);
    if (part.threads != path.threads || part.history != path.history) part.is_conditional = true;
    return part;
}

Path joined(const Path& a, const Path& b) {
    if (a.is_dead() || b.is_dead()) return a.is_dead() ? b : a;
    if (a.history == b.history) {
        Path both = a;
        both.threads |= b.threads;
        both.is_conditional = a.is_conditional || b.is_conditional;
        return both;
    }
    Path both{.threads = a.threads | b.threads,
              .level = std::max(a.level, b.level),
              .threads_are_exact = a.threads_are_exact && b.threads_are_exact,
              .ctas_are_exact = a.ctas_are_exact && b.ctas_are_exact && a.blocks == b.blocks,
              .is_conditional = true,
              .history = std::make_shared<char>(),
              .depends_on = a.depends_on ? a.depends_on : b.depends_on};
    for (std::size_t axis = 0; axis < both.blocks.size(); ++axis)
        both.blocks[axis] = hull(a.blocks[axis], b.blocks[axis]);
    std::ranges::copy_if(a.conditions, std::back_inserter(both.conditions),
                         [&](const auto& condition) { return includes(b.conditions, condition); });
    if (a.threads != b.threads) {
        both.level = std::max({both.level, level_within(a.threads, both.threads),
                               level_within(b.threads, both.threads)});
        both.threads_are_exact = false;
    }
    return both;
}

}  // namespace shmemtune::symbolic
