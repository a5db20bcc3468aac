#include "advice/tma/flow.h"

#include "advice/lint/tma_facts.h"
#include "source/raw_text.h"

namespace shmemtune::tma {

using enum ApiOperation;

namespace {

/// Not `has_tma_shape`: an odd offset from a pointer that is itself odd can be aligned after all.
bool may_pass_gates(const Event& event) {
    return is_transfer(event) && api_of(event).route == Route::automatic &&
           event.bytes.value_or(0) % 16 == 0;
}

}  // namespace

Group barrier_of(const Event& event) {
    if (is_intrinsic(event, {"syncthreads", "block-vote", "grid-sync"})) return Group::block;
    if (is_intrinsic(event, {"syncwarp", "shuffle", "shuffle-other", "vote"})) return Group::warp;
    // A group's quiet or fence has a barrier before it only in its 3.9 form.
    if (event.statement == nullptr || !event.statement->api ||
        calls(event, {give_smem, release_smem, quiet, fence, query}))
        return Group::thread;
    const Scope scope = api_of(event).scope;
    return scope == Scope::warp || scope == Scope::block ? group_of(scope) : Group::thread;
}

bool joins_block(const Event& event) {
    return barrier_of(event) == Group::block;
}

Group group_of(Scope scope) {
    if (scope == Scope::block) return Group::block;
    return scope == Scope::thread ? Group::thread : Group::warp;
}

bool has_call(const std::vector<Statement>& body, Operations operations) {
    return std::ranges::any_of(body, [&](const Statement& statement) {
        return calls(statement, operations) || has_call(statement.body, operations) ||
               has_call(statement.other, operations);
    });
}

bool is_mark(const Event& event) {
    return event.statement != nullptr && is_mark(*event.statement);
}

bool is_drafted(const Event& event) {
    return event.statement != nullptr && event.statement->text.empty() && !event.is_exit();
}

bool is_uniform(const Event& event) {
    return event.reach.uniformity <= Uniformity::cta;
}

bool is_transfer(const Event& event) {
    return calls(event, {put, get, put_signal});
}

Flow::Flow(KernelProfile profile, const Target& facts)
    : target(facts),
      points_to(*profile.kernel),
      profile_(std::move(profile)),
      previous_(events().size()),
      is_registered_(events().size()) {
    enclose(profile_.kernel->body, {});
    for (const Event& event : events()) {
        for (const std::size_t next : event.next) previous_[next].push_back(index_of(event));
    }
    const Outline outline(*profile_.kernel);
    for (const Event& give : events()) {
        if (!calls(give, {give_smem}) || give.operands.size() < 2) continue;
        const auto bytes =
            outline.first_value(give.statement->operands[1], *give.statement, 0).number();
        has_staging_tile_ |= bytes.value_or(INT64_MAX) > most_reserved_bytes;
        for (const Event* later : after(give, [](auto& one) { return calls(one, {release_smem}); }))
            is_registered_[index_of(*later)] = true;
    }
}

void Flow::enclose(const std::vector<Statement>& body, std::vector<std::size_t> open) {
    for (const Statement& statement : body) {
        const std::optional<Point> point = point_of(statement);
        if (point && !point->is_after) open.push_back(point->statement);
        enclosing_[&statement] = open;
        if (point && point->is_after)
            open.erase(std::ranges::find(open, point->statement), open.end());
        if (!statement.body.empty()) enclose(statement.body, open);
        if (!statement.other.empty()) enclose(statement.other, open);
    }
}

std::size_t Flow::index_of(const Event& event) const {
    return static_cast<std::size_t>(&event - events().data());
}

Events Flow::walk(const Event& event, bool is_forward, const EventTest& stop) const {
    const auto neighbours = [&](std::size_t index) -> const std::vector<std::size_t>& {
        return is_forward ? events()[index].next : previous_[index];
    };
    std::set<std::size_t> seen;
    for (std::vector<std::size_t> open = neighbours(index_of(event)); !open.empty();) {
        const std::size_t index = open.back();
        open.pop_back();
        if (seen.insert(index).second && !stop(events()[index]))
            open.insert(open.end(), neighbours(index).begin(), neighbours(index).end());
    }
    Events found;
    for (const std::size_t index : seen) found.push_back(&events()[index]);
    return found;
}

Events Flow::after(const Event& event, const EventTest& stop) const {
    return walk(event, true, stop);
}

Events Flow::before(const Event& event, const EventTest& stop) const {
    return walk(event, false, stop);
}

const std::vector<std::size_t>& Flow::enclosing(const Event& event) const {
    static const std::vector<std::size_t> none;
    return event.statement != nullptr ? enclosing_.at(event.statement) : none;
}

bool Flow::may_be_registered(const Event& event) const {
    return is_registered_[index_of(event)];
}

bool Flow::may_stage(const Event& event) const {
    if (!may_pass_gates(event) || !may_be_registered(event) || !has_staging_tile_) return false;
    const ApiFunction& api = api_of(event);
    const Space space = argument(event, calls(event, {get}) ? api.destination : api.source).space;
    // A get to shared memory needs no tile, but shares a barrier with every other such get.
    if (space == Space::shared) return calls(event, {get});
    return api.scope != Scope::block ||
           profile_.threads.value_or(INT64_MAX) >= least_staging_threads;
}

bool Flow::may_go_direct(const Event& event) const {
    return may_pass_gates(event) && may_be_registered(event) && !calls(event, {get}) &&
           points_to.may_be(event, api_of(event).source, Space::shared);
}

bool Flow::may_use_tma(const Event& event) const {
    return may_stage(event) || may_go_direct(event);
}

bool Flow::may_write_shared(const Event& event) const {
    if (is_store(event) || is_intrinsic(event, {"atomic"}))
        return points_to.may_be(event, 0, Space::shared);
    if (calls(event, {get, strided_get}))
        return points_to.may_be(event, api_of(event).destination, Space::shared);
    return is_intrinsic(event, {"asm"});
}

bool Flow::may_be_oldest() const {
    return release_is(target, 7) != false;
}

bool is_name(std::string_view piece) {
    return is_letter(piece[0]) || piece[0] == '_';
}

bool is_declaration(const LaidOutFile& file, std::size_t statement) {
    auto pieces = code_pieces(file.statements[statement].range.in(file.text), 4);
    if (file.statements[statement].kind != WrittenStatement::Kind::simple || !is_name(pieces[0]))
        return false;
    std::erase(pieces, "*");
    return pieces.size() > 1 && is_name(pieces[1]);
}

Kernel with_general_launches(const Subject& subject, Kernel kernel) {
    std::vector<LaunchSite> general;
    for (const LaunchSite& site : kernel.launches) general.push_back({.block = site.block});
    for (const KernelUse& use : subject.layout.uses) {
        const auto has_read_it = [&](const Kernel& instance) {
            return std::ranges::any_of(instance.launches, [&](const LaunchSite& site) {
                return is_launch_at(subject.file, use, site.place);
            });
        };
        // A launch that the host's walk missed, or that an #if may change, can have any block.
        if (use.kind == KernelUse::Kind::launch &&
            (use.differs_by_build || std::ranges::none_of(subject.layout.instances, has_read_it)))
            general.emplace_back();
    }
    kernel.launches = std::move(general);
    return kernel;
}

Trial::Trial(const Subject& subject, const Draft& draft) {
    for (const Kernel& instance : subject.layout.instances) {
        kernels_.push_back(drafted(with_general_launches(subject, instance), draft, subject.file,
                                   subject.layout.body));
        for (KernelProfile& profile : profile_kernel(kernels_.back(), subject.assumptions))
            flows_.emplace_back(std::move(profile), subject.target);
    }
}

}  // namespace shmemtune::tma
