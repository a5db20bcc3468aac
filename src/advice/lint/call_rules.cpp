#include "advice/lint/inspection.h"
#include "support/format.h"

/// The correctness rules that look at one call.
namespace shmemtune {
namespace {

using enum ApiOperation;
using enum Severity;

/// No GPU up to Blackwell holds more at once.
constexpr std::int64_t most_multiprocessors = 192;
constexpr std::int64_t most_resident_ctas = most_multiprocessors * 32;
constexpr std::int64_t most_resident_threads = most_multiprocessors * 2048;

constexpr int deepest_count = 8;

bool is_group(Scope scope) {
    return scope == Scope::warp || scope == Scope::warpgroup || scope == Scope::block;
}

/// Threads that may get to the call and belong to the group of its first caller: the next lane, and
/// the same lane of the next warp.
std::vector<int> neighbours(const Inspection& kernel, const Event& call, Scope group) {
    const int first = first_thread(call);
    std::vector<int> found;
    if (first % 32 < 31) found.push_back(first + 1);
    if (group == Scope::block && kernel.threads()) found.push_back(first + 32);
    std::erase_if(found, [&](int thread) {
        return thread >= std::ssize(call.reach.threads) ||
               !call.reach.threads[static_cast<std::size_t>(thread)];
    });
    // The outline numbers threads along x alone.
    const LaunchSite* launch = kernel.profile.launch;
    const bool is_flat = launch == nullptr || (launch->block[1].number.value_or(1) == 1 &&
                                               launch->block[2].number.value_or(1) == 1);
    return is_flat ? found : std::vector<int>();
}

/// For a call that only part of its group makes. A note where that depends on a size.
std::optional<Severity> divergence(const Inspection& kernel, const Event& call, Scope group) {
    const std::vector<bool>& threads = call.reach.threads;
    const std::ptrdiff_t all = std::ssize(threads);
    const auto present = [&](std::ptrdiff_t start, std::ptrdiff_t size) {
        return std::count(threads.begin() + start, threads.begin() + std::min(all, start + size),
                          true);
    };
    const std::ptrdiff_t size = group == Scope::warp ? 32 : group == Scope::warpgroup ? 128 : all;
    int partial = 0;
    int whole = 0;
    for (std::ptrdiff_t start = 0; start < all; start += size) {
        const auto count = present(start, size);
        if (count > 0) ++(count == std::min(size, all - start) ? whole : partial);
    }
    if (partial > 0 && (whole == 0 || call.reach.threads_are_exact)) {
        if (kernel.threads()) return error;
        // Nobody singles out one lane in a CTA that is meant to have one thread.
        if (present(0, 32) == 1) return warning;
        return note;
    }
    const Uniformity needed = group == Scope::warp ? Uniformity::warp : Uniformity::cta;
    const auto tests_own_data = [&](int thread) {
        const Statement* guard = call.reach.depends_on;
        return guard != nullptr && has_part(guard->operands[0], [&](const Expression& part) {
                   return part.kind == Expression::Kind::load &&
                          kernel.outline.differs(part.operands[0], *guard, first_thread(call),
                                                 thread);
               });
    };
    const auto may_part = [&](int thread) {
        return kernel.outline.may_part(*call.statement, first_thread(call), thread);
    };
    if (call.reach.uniformity > needed && !call.reach.threads_are_exact &&
        (std::ranges::any_of(neighbours(kernel, call, group), may_part) ||
         std::ranges::any_of(neighbours(kernel, call, group), tests_own_data)))
        return note;
    return std::nullopt;
}

bool check_group_arguments(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    const bool has_warps = api.scope == Scope::block && kernel.threads().value_or(0) > 32;
    for (const auto position : {api.destination, api.source, api.count, api.peer}) {
        if (!position || *position >= call.operands.size()) continue;
        const ValueFacts& value = call.operands[*position];
        const bool is_proven =
            value.uniformity == Uniformity::varying || (has_warps && value.differs_between_warps);
        // If only one of the two threads comes, the call is divergent instead.
        const auto differs = [&](int thread) {
            return kernel.outline.differs(call.statement->operands[*position], *call.statement,
                                          first_thread(call), thread);
        };
        if (!is_proven && (value.uniformity <= Uniformity::cta ||
                           std::ranges::none_of(neighbours(kernel, call, api.scope), differs)))
            continue;
        kernel.report(call, {"divergent-group-argument",
                             !kernel.threads() ? note
                             : is_proven       ? error
                                               : warning,
                             formatted("`{}` differs between the threads that call {}. They split "
                                       "one transfer, so each moves only a part of its own.",
                                       value.text, api.name),
                             formatted("Pass the same arguments from the whole {}, or use a "
                                       "narrower scope.",
                                       name_of(api.scope))});
        return true;
    }
    return false;
}

void check_group_call(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    if (!is_group(api.scope) || kernel.profile.threads == 1) return;
    const auto severity = divergence(kernel, call, api.scope);
    if (severity.value_or(note) == note && (check_group_arguments(kernel, call) || !severity))
        return;
    kernel.report(call, {"divergent-group-call", *severity,
                         formatted("{} of the {} gets to {}. It synchronises the group and shares "
                                   "the work out, so it may hang or move part of the data.",
                                   severity == note ? "For some inputs, only part" : "Only part",
                                   name_of(api.scope), api.name),
                         formatted("Make the condition the same for the whole {}, or use the "
                                   "thread-scope call.",
                                   name_of(api.scope))});
}

void check_registration(Inspection& kernel) {
    for (const Event* call : kernel.calls_of({give_smem, release_smem})) {
        const auto severity = divergence(kernel, *call, Scope::block);
        if (!severity) continue;
        kernel.report(*call,
                      {"tma-partial-registration", *severity,
                       formatted("{} of the CTA calls {}. It elects a thread itself, with a "
                                 "full-warp shuffle, so this is undefined and may hang.",
                                 severity == note ? "For some sizes, only part" : "Only part",
                                 api_of(*call).name),
                       "Call it from every thread, with the same arguments. The 3.7 manual, which "
                       "asks for one thread, is wrong."});
    }
}

/// Whether a sizeof is a factor of the value, with no division that may undo it.
bool is_in_bytes(const Outline& outline, const Expression& value, const Statement& at,
                 int depth = 0) {
    // A share for each CTA or thread is still in bytes.
    if (value.name == "/" && value.operands[1].kind == Expression::Kind::builtin)
        return is_in_bytes(outline, value.operands[0], at, depth + 1);
    if (depth > deepest_count || value.text.find_first_of("/>") != std::string::npos) return false;
    if (value.uses_sizeof) return true;
    if (const Statement* source = outline.definition(value, at)) {
        return source->kind == Statement::Kind::assign &&
               is_in_bytes(outline, source->operands[0], *source, depth + 1);
    }

    const auto divides = [](const Expression& part) { return is_one_of(part.name, {"/", ">>"}); };
    return is_one_of(value.name, {"*", "min"}) && !has_part(value, divides) &&
           std::ranges::any_of(value.operands, [&](const Expression& operand) {
               return is_in_bytes(outline, operand, at, depth + 1);
           });
}

void check_count(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    if (api.element_bytes < 2 || !api.count || *api.count >= call.statement->operands.size())
        return;
    const Expression& count = call.statement->operands[*api.count];
    if (is_in_bytes(kernel.outline, count, *call.statement))
        kernel.report(call, byte_count_remark(api, count.text));
}

void check_route(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    const std::optional<bool> mapped = kernel.target.peers_are_mapped;
    // The kernel may keep the call for the peers that nvshmem_ptr shows to be mapped.
    if (call.reach.is_conditional &&
        kernel.any([](const Event& event) { return calls(event, {pointer}); }))
        return;
    if (calls(call, {strided_put, strided_get}) && mapped != true) {
        kernel.report(call, {"strided-over-network", mapped ? error : note,
                             formatted("{} is not implemented for a peer behind a NIC.", api.name),
                             "Pack the elements and send them with one contiguous call."});
    }
    if (calls(call, {put, put_signal}) && mapped == false &&
        argument(call, api.source).space == Space::shared) {
        kernel.report(call, {"shared-source-over-network", warning,
                             "A put from shared memory is not supported for a peer behind a NIC.",
                             "Copy the data to the symmetric heap first, for any peer whose "
                             "nvshmem_ptr is null."});
    }
    if (calls(call, {atomic}) && api.name.starts_with("nvshmemx_") && mapped != true &&
        kernel.target.is_gpu_initiated == true) {
        kernel.report(call, {"float-atomic-gpu-initiated", mapped ? error : warning,
                             formatted("{} fails an assertion for a peer that IBGDA or GPUNetIO "
                                       "serves.",
                                       api.name),
                             "Use IBRC, an integer atomic, or a put and a local sum."});
    }
}

void check_status(Inspection& kernel, const Event& call) {
    const ApiFunction& api = api_of(call);
    const bool can_refuse =
        api.variant == "counted" || (api.route != Route::automatic && api.route != Route::ibgda);
    if (!can_refuse || !calls(call, {put, get, put_signal, signal}) ||
        call.statement->result_is_used || !kernel.sees_all())
        return;
    if (kernel.any([](const Event& event) {
            return calls(event, {query}) && api_of(event).variant == "rma_capability";
        }))
        return;
    kernel.report(call, {"ignored-route-status", warning,
                         formatted("The status of {} is ignored. It has no fallback: where its "
                                   "route is not available, it moves nothing.",
                                   api.name),
                         "Check the status, or ask nvshmemx_rma_capability first."});
}

/// Whether the call's result, or a copy of it, is dereferenced and never tested or passed on.
bool is_dereferenced_untested(const Outline& outline, const Statement& call) {
    std::set<std::int64_t> copies{static_cast<std::int64_t>(*call.result)};
    const std::function<bool(const Expression&)> holds = [&](const Expression& value) {
        if (value.kind == Expression::Kind::variable) return copies.contains(value.number);
        return value.kind != Expression::Kind::load && std::ranges::any_of(value.operands, holds);
    };
    const auto loads = [&](const Expression& part) {
        return part.kind == Expression::Kind::load && holds(part.operands[0]);
    };
    const auto chooses = [&](const Expression& part) {
        return part.name == "?:" && holds(part.operands[0]);
    };
    bool is_dereferenced = false;
    for (const Statement* statement : outline.after(call)) {
        if (statement->kind == Statement::Kind::opaque) return false;
        for (const Expression& operand : statement->operands) {
            if (has_part(operand, chooses)) return false;
            is_dereferenced = is_dereferenced || has_part(operand, loads);
            if (!holds(operand)) continue;
            if (statement->kind == Statement::Kind::assign) {
                copies.insert(static_cast<std::int64_t>(*statement->result));
            } else if (statement->kind == Statement::Kind::store &&
                       &operand == statement->operands.data()) {
                is_dereferenced = true;
            } else {
                return false;
            }
        }
    }
    return is_dereferenced;
}

void check_peer_pointer(Inspection& kernel, const Event& call) {
    const std::optional<bool> mapped = kernel.target.peers_are_mapped;
    if (api_of(call).variant != "ptr" || !call.statement->result || mapped == true ||
        !kernel.sees_all())
        return;
    const bool is_own = kernel.first_value(call, 1).minus({0, {{"nvshmem_my_pe", 1}}}) == 0;
    const bool picks_from_team = kernel.any([](const Event& event) {
        return calls(event, {query}) && api_of(event).variant == "team_translate_pe";
    });
    if (is_own || picks_from_team || !is_dereferenced_untested(kernel.outline, *call.statement))
        return;
    kernel.report(call,
                  {"unchecked-peer-pointer", mapped && !call.reach.is_conditional ? warning : note,
                   "The result of nvshmem_ptr is used without a test. It is null for a peer "
                   "whose memory is not mapped, such as one on another node.",
                   "Test it, and fall back to a put or a get."});
}

void check_launches(Inspection& kernel) {
    const Events blocking = kernel.calls_of({wait, barrier, sync, collective, tile_collective});
    if (blocking.empty()) return;
    const std::optional<std::int64_t> ctas = kernel.profile.ctas;
    for (const LaunchSite* launch : kernel.profile.launches) {
        const LaunchSite& site = *launch;
        if (site.form != "<<<>>>" || site.may_be_another_kernel || ctas == 1) continue;
        const bool cannot_fit =
            ctas && (*ctas > most_resident_ctas ||
                     *ctas * kernel.profile.threads.value_or(1) > most_resident_threads);
        kernel.report(site.place, site.text,
                      {"blocking-in-plain-launch", cannot_fit ? warning : note,
                       formatted("The kernel blocks in {}, and {}. A waiting CTA can keep out the "
                                 "one that a peer waits for.",
                                 api_of(*blocking[0]).name,
                                 cannot_fit ? "its CTAs cannot all run at once"
                                            : "<<<>>> does not promise that all CTAs run at once"),
                       "Launch it with nvshmemx_collective_launch, on a grid no larger than "
                       "nvshmemx_collective_launch_query_gridsize allows."},
                      {blocking[0]});
    }
}

}  // namespace

Remark byte_count_remark(const ApiFunction& api, std::string_view count) {
    return {"byte-count", error,
            formatted("{} counts elements of {} bytes, but `{}` counts bytes. It runs past the end "
                      "of the buffers.",
                      api.name, api.element_bytes, count),
            "Pass the number of elements, or use the call's mem form."};
}

void check_calls(Inspection& kernel) {
    for (const Event& event : kernel.profile.events) {
        if (event.statement == nullptr || !event.statement->api) continue;
        check_group_call(kernel, event);
        check_count(kernel, event);
        check_route(kernel, event);
        check_status(kernel, event);
        check_peer_pointer(kernel, event);
    }
    check_registration(kernel);
    check_launches(kernel);
}

}  // namespace shmemtune
