#include "views/analyze_view.h"

namespace shmemtune {
namespace {

Json place_json(const SourcePlace& place) {
    return {{"file", place.file}, {"line", place.line}, {"column", place.column}};
}

Json api_json(const ApiFunction& api, const SourcePlace& place) {
    return {{"api", api.name},
            {"file", place.file},
            {"line", place.line},
            {"column", place.column},
            {"scope", name_of(api.scope)},
            {"operation", name_of(api.operation)},
            {"type", api.type},
            {"nonblocking", api.nonblocking},
            {"route", name_of(api.route)}};
}

Json host_json(const HostValue& value) {
    return {{"value", json_of(value.number)}, {"text", value.text}};
}

Json outside_json(const OutsideCall& call) {
    Json json = api_json(call.api, call.place);
    json["function"] = call.function;
    json["arguments"] = json_list(call.arguments, host_json);
    json["loop_depth"] = call.loop_depth;
    return json;
}

Json launch_json(const LaunchSite& launch) {
    Json json = place_json(launch.place);
    json["form"] = launch.form;
    json["function"] = launch.function;
    json["cooperative"] = launch.is_cooperative;
    json["may_be_another_kernel"] = launch.may_be_another_kernel;
    json["grid"] = json_list(launch.grid, host_json);
    json["block"] = json_list(launch.block, host_json);
    json["shared_bytes"] = host_json(launch.shared_bytes);
    json["stream"] = launch.stream.text;
    json["loop_depth"] = launch.loop_depth;
    json["calls_beside"] = json_list(launch.calls_beside, outside_json);
    return json;
}

Json pointer_json(const ValueFacts* facts) {
    if (!facts) return nullptr;
    return {{"text", facts->text},
            {"space", name_of(facts->space)},
            {"alignment", facts->alignment},
            {"misaligned", facts->is_misaligned}};
}

Json peer_json(const ValueFacts* facts) {
    if (!facts) return nullptr;
    return {{"text", facts->text},
            {"value", json_of(facts->number)},
            {"uniformity", name_of(facts->uniformity)}};
}

Json completion_json(const Event& event) {
    return {{"api", event.statement->api->name},
            {"file", event.statement->place.file},
            {"line", event.statement->place.line},
            {"issuers", event.issuers}};
}

Json run_json(const KernelCall::Run& run) {
    const Event& event = *run.event;
    const ApiFunction& api = *event.statement->api;
    const auto launch_index = [&](const LaunchSite* launch) {
        return launch - run.profile->kernel->launches.data();
    };
    const auto loop_json = [](const LoopFacts& loop) {
        return Json{{"line", loop.statement->place.line},
                    {"condition", loop.text},
                    {"most_trips", json_of(loop.trips)}};
    };
    const auto completion = [&](std::size_t index) {
        return completion_json(run.profile->events[index]);
    };
    return {
        {"under_launches", json_list(run.profile->launches, launch_index)},
        {"bytes", json_of(event.bytes)},
        {"bytes_text", event.bytes_text},
        {"source", pointer_json(operand_at(event, api.source))},
        {"destination", pointer_json(operand_at(event, api.destination))},
        {"peer", peer_json(operand_at(event, api.peer))},
        {"loops", json_list(event.loops, loop_json)},
        {"issuers", event.issuers},
        {"depends_on", event.reach.depends_on ? place_json(event.reach.depends_on->place) : Json()},
        {"uniformity", name_of(event.reach.uniformity)},
        {"conditional", event.reach.is_conditional},
        {"callers_per_cta", json_of(event.callers_per_cta)},
        {"most_callers_per_cta", json_of(event.most_callers_per_cta)},
        {"most_ctas", json_of(event.reach.ctas)},
        {"completed_by", json_list(event.completed_by, completion)}};
}

Json call_json(const KernelCall& call) {
    Json json = api_json(*call.statement->api, call.statement->place);
    json["through"] = json_list(call.through, [](const Statement* helper) {
        return Json{
            {"name", helper->name}, {"file", helper->place.file}, {"line", helper->place.line}};
    });
    json["ruled_out"] = call.runs.empty();
    if (call.runs.empty()) return json;
    json.update(run_json(call.runs.front()));
    json["other_launches"] = json_list(std::span(call.runs).subspan(1), run_json);
    return json;
}

Json kernel_json(const KernelAnalysis& analysis) {
    const Kernel& kernel = *analysis.kernel;
    return {{"name", kernel.name},
            {"full_name", kernel.full_name},
            {"file", kernel.place.file},
            {"line", kernel.place.line},
            {"tma_relevant", analysis.is_tma_relevant},
            {"needs_ibgda", analysis.needs_ibgda},
            {"fully_read", kernel.gaps.empty()},
            {"static_shared_bytes", kernel.static_shared_bytes},
            {"uses_dynamic_shared", kernel.uses_dynamic_shared},
            {"calls", json_list(analysis.calls, call_json)},
            {"launches", json_list(kernel.launches, launch_json)}};
}

}  // namespace

Json analyze_json(std::span<const FileAnalysis> files, std::span<const LintFinding> findings) {
    Json json = json_document("analyze");
    json["findings"] = json_list(findings, [](const LintFinding& one) {
        Json finding = json_of(Findings{one.finding}).front();
        finding.update(place_json(one.place));
        finding["kernel"] = one.kernel.empty() ? Json() : Json(one.kernel);
        return finding;
    });
    for (const char* key : {"kernels", "host_calls", "unreached_calls"}) json[key] = Json::array();
    for (const FileAnalysis& analysis : files) {
        if (!analysis.file) continue;
        for (const KernelAnalysis& kernel : analysis.kernels)
            json["kernels"].push_back(kernel_json(kernel));
        for (const OutsideCall& call : analysis.file->host_calls)
            json["host_calls"].push_back(outside_json(call));
        for (const OutsideCall& call : analysis.file->unreached_calls)
            json["unreached_calls"].push_back(outside_json(call));
    }
    return json;
}

}  // namespace shmemtune
