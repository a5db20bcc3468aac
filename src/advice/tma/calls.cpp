#include "advice/tma/calls.h"

#include "advice/lint/tma_facts.h"
#include "support/format.h"

namespace shmemtune::tma {
namespace {

/// Empty if no gate is known to fail.
std::string failed_gate(const KernelProfile& profile, const Event& call, bool is_shared) {
    const ApiFunction& api = api_of(call);
    if (api.route == Route::ibgda) return "it calls IBGDA itself";
    if (api.route != Route::automatic) return "it asks for another route";
    if (call.bytes.value_or(0) % 16 != 0)
        return formatted("{} bytes are no multiple of 16", *call.bytes);
    for (const auto position : {api.source, api.destination}) {
        if (argument(call, position).is_misaligned)
            return formatted("`{}` is no multiple of 16 bytes from the start of its buffer",
                             argument(call, position).text);
    }
    if (api.scope == Scope::block && !is_shared &&
        profile.threads.value_or(INT64_MAX) < least_staging_threads)
        return formatted("a block call stages only with {} threads or more", least_staging_threads);
    return {};
}

CallRoute route_of(const KernelProfile& profile, const Event& call) {
    const ApiFunction& api = api_of(call);
    const bool is_get = calls(call, {ApiOperation::get});
    const bool is_shared =
        argument(call, is_get ? api.destination : api.source).space == Space::shared;
    CallRoute route{.api = api,
                    .place = call.statement->place,
                    .bytes = call.bytes,
                    .bytes_text = call.bytes_text,
                    .is_aligned = argument(call, api.source).alignment >= 16 &&
                                  argument(call, api.destination).alignment >= 16,
                    .issuers = call.issuers,
                    .callers_per_cta = call.callers_per_cta};
    if (api.route == Route::tma || api.variant == "counted") {
        route.path = Path::demanded;
    } else if (route.reason = failed_gate(profile, call, is_shared); route.reason.empty()) {
        route.path = !is_shared ? Path::staged : is_get ? Path::shared_get : Path::direct;
    }
    return route;
}

}  // namespace

std::vector<CallRoute> route_calls(std::span<const KernelProfile> profiles) {
    std::vector<CallRoute> routes;
    for (const KernelProfile& profile : profiles) {
        for (const Event& call : profile.events) {
            if (!is_transfer(call)) continue;
            CallRoute route = route_of(profile, call);
            const auto twin = std::ranges::find_if(routes, [&](const CallRoute& other) {
                return other.place.line == route.place.line &&
                       other.place.column == route.place.column &&
                       other.place.file == route.place.file && other.api.name == route.api.name &&
                       other.path == route.path && other.issuers == route.issuers;
            });
            if (twin == routes.end()) {
                routes.push_back(std::move(route));
            } else if (twin->bytes != route.bytes) {
                twin->bytes.reset();
            }
        }
    }
    return routes;
}

}  // namespace shmemtune::tma
