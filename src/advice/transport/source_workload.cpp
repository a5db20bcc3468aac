#include "advice/transport/source_workload.h"

#include <limits>

#include "advice/lint/file_analysis.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr std::int64_t warp_size = 32;

EvidenceRef cite_line(const SourcePlace& place, const std::string& text) {
    return cite({place.file, place.line, text, Basis::observed});
}

std::optional<Operation> traffic_of(const ApiFunction& api) {
    using enum ApiOperation;
    switch (api.operation) {
        case put:
        case put_signal:
        case scalar_put:
        case strided_put:
        case tile_put: return Operation::put;
        case get:
        case scalar_get:
        case strided_get:
        case tile_get: return Operation::get;
        case signal: return Operation::signal;
        case collective:
        case tile_collective: return Operation::collective;
        case atomic:
            if (is_one_of(api.type, {"half", "float", "double"}) && contains(api.variant, "add"))
                return Operation::float_atomic;
            return api.element_bytes == 8 && api.variant == "add" ? Operation::atomic_add
                                                                  : Operation::atomic;
        default: return std::nullopt;
    }
}

struct Call {
    const KernelProfile* profile;
    const Event* event;
    Operation operation;

    [[nodiscard]] EvidenceRef evidence() const {
        return cite_line(event->statement->place, event->statement->text);
    }

    /// Payload before flags, then by bytes moved. A size that is not known may be the largest.
    [[nodiscard]] auto weight() const {
        double bytes =
            event->bytes ? static_cast<double>(*event->bytes) : std::numeric_limits<double>::max();
        bytes *= static_cast<double>(event->reach.ctas.value_or(1)) *
                 static_cast<double>(event->most_callers_per_cta.value_or(1));
        for (const LoopFacts& loop : event->loops)
            bytes *= static_cast<double>(loop.trips.value_or(1));
        return std::pair(operation == Operation::put || operation == Operation::get, bytes);
    }
};

template <typename T>
void fill(Fact<T>& fact, std::type_identity_t<T> value, const EvidenceRef& evidence) {
    if (!fact.known()) fact = {std::move(value), evidence};
}

void describe_callers(Workload& work, const Call& call) {
    const Event& event = *call.event;
    const EvidenceRef place = inferred_from(call.evidence());
    const bool is_exact = event.callers_per_cta && event.reach.ctas_are_exact;
    const std::int64_t callers =
        is_exact || is_bounded_by_work(*call.profile, event)
            ? event.most_callers_per_cta.value_or(event.callers_per_cta.value_or(0))
            : 0;
    // One CTA is the least that a launch can have, and a whole warp's worth is many already.
    const bool counted = callers > 0 && (event.reach.ctas || callers >= warp_size);
    if (work.ctas.known()) return;
    if (!counted) {
        work.unknowns.push_back(
            formatted("how many callers issue the call at {}; `--assume NAME=VALUE` supplies a "
                      "launch's dimensions",
                      place->place()));
        return;
    }
    if (!is_exact) {
        work.callers_are_a_bound = true;
        work.unknowns.push_back(formatted(
            "how many callers get to the call at {}; the most that can is taken", place->place()));
    }
    const LaunchSite* launch = call.profile->launch;
    const std::int64_t warps =
        std::min(callers, (call.profile->threads.value_or(callers) + warp_size - 1) / warp_size);
    work.ctas = {event.reach.ctas.value_or(1),
                 launch ? cite_line(launch->place, launch->text) : place};
    work.warps_per_cta = {callers % warps == 0 ? warps : callers, place};
    work.lanes_per_warp = {callers / *work.warps_per_cta, place};
}

/// Says nothing of a caller's only message: the callers overlap each other however it is completed.
void describe_completion(Workload& work, const Call& call) {
    const Event& event = *call.event;
    for (const std::size_t index : event.completed_by) {
        const Event& next = call.profile->events[index];
        const ApiOperation operation = next.statement->api->operation;
        if (event.loops.empty() ||
            (operation != ApiOperation::quiet && operation != ApiOperation::barrier))
            continue;
        const bool each_round =
            std::ranges::count(next.loops, event.loops.back().statement, &LoopFacts::statement) > 0;
        if (each_round && next.reach.is_conditional && !event.reach.is_conditional) continue;
        fill(work.completion, each_round ? Completion::each : Completion::batched,
             inferred_from(cite_line(next.statement->place, next.statement->text)));
    }
}

void describe_message(Workload& work, const Call& call) {
    describe_callers(work, call);
    describe_completion(work, call);
    if (call.event->bytes) {
        fill(work.typical_bytes, *call.event->bytes, call.evidence());
    } else if (!work.typical_bytes.known()) {
        work.unknowns.push_back(formatted("the size `{}` at {}; `--assume NAME=VALUE` supplies it",
                                          call.event->bytes_text, call.evidence()->place()));
    }
}

}  // namespace

Workload workload_of(std::span<const KernelProfile> profiles, Workload stated) {
    Workload work = std::move(stated);
    std::vector<Call> calls;
    std::set<Operation> operations;
    EvidenceRef rarest;
    const OutsideCall* beside = nullptr;
    const auto note = [&](const ApiFunction& api, const EvidenceRef& evidence) {
        const auto operation = traffic_of(api);
        if (api.route == Route::ibgda) fill(work.calls_ibgda, true, evidence);
        if (api.operation == ApiOperation::put_signal) operations.insert(Operation::signal);
        if (!operation) return operation;
        // The gates that operations can fail are those of atomics.
        if (!rarest || operation == Operation::atomic || operation == Operation::float_atomic)
            rarest = evidence;
        operations.insert(*operation);
        return operation;
    };
    for (const KernelProfile& profile : profiles) {
        for (const Event& event : profile.events) {
            if (!event.statement || !event.statement->api) continue;
            const auto operation = note(*event.statement->api,
                                        cite_line(event.statement->place, event.statement->text));
            if (operation && operation != Operation::collective)
                calls.push_back({&profile, &event, *operation});
        }
        for (const LaunchSite& launch : profile.kernel->launches) {
            for (const OutsideCall& call : launch.calls_beside) {
                if (note(call.api, cite_line(call.place, call.text))) beside = &call;
            }
        }
    }
    const Kernel& kernel = *profiles.front().kernel;
    work.kernel = kernel.name;
    const auto hidden = std::ranges::find_if(
        profiles, [](const KernelProfile& profile) { return !profile.kernel->gaps.empty(); });
    if (hidden != profiles.end()) {
        work.is_partly_read = true;
        const Gap& gap = hidden->kernel->gaps.front();
        work.unknowns.push_back(
            formatted("what {}:{} hides from the analysis; see `shmemtune analyze`", gap.place.file,
                      gap.place.line));
    } else if (rarest) {
        fill(work.operations, operations, rarest);
    }
    if (calls.empty() && beside) {
        fill(work.api,
             beside->api.scope == Scope::stream ? ApiSurface::on_stream : ApiSurface::host,
             cite_line(beside->place, beside->text));
    } else if (calls.empty() && !rarest) {
        work.unknowns.push_back(
            formatted("the job's traffic, since {} is not seen to send any", kernel.name));
    }
    if (calls.empty()) return work;
    const Call& main_call = *std::ranges::max_element(calls, {}, &Call::weight);
    fill(work.api, beside ? ApiSurface::mixed : ApiSurface::device,
         beside ? cite_line(beside->place, beside->text) : main_call.evidence());
    describe_message(work, main_call);
    return work;
}

}  // namespace shmemtune
