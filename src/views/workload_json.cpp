#include "views/paired_json.h"
#include "views/workload_view.h"

namespace shmemtune::tune::workload {
namespace {

Json shape_json(const Shape& shape) {
    return {{"route", name_of(shape.route)},
            {"scope", name_of(shape.scope)},
            {"ctas", shape.ctas},
            {"threads", shape.threads}};
}

Json rated_json(const std::optional<Rated>& rated) {
    if (!rated) return nullptr;
    Json json = shape_json(rated->shape);
    json["gb_per_s"] = rated->speed;
    return json;
}

Json size_json(const SizeOutcome& size, const Machine& machine) {
    const auto share = [&](const std::optional<double>& whole) {
        return whole ? Json(size.best.speed / *whole) : Json();
    };
    Json json{{"size", size.size},
              {"best", rated_json(size.best)},
              {"confirmed", size.is_confirmed()},
              {"baseline", rated_json(size.base)},
              {"lead", rated_json(size.lead)}};
    json.update(verdict_json(size.gain));
    if (size.lead.shape == baseline) json["verdict"] = nullptr;
    json.update({{"peak", rated_json(size.peak)},
                 {"fewest_sms", std::min(size.lean.shape.ctas, machine.sms)},
                 {"lean", rated_json(size.lean)},
                 {"without_max_ctas", rated_json(size.unlimited)},
                 {"memcpy_gb_per_s", json_of(size.memcpy_speed)},
                 {"share_of_memcpy", share(size.memcpy_speed)},
                 {"plain", rated_json(size.plain)},
                 {"staged", rated_json(size.staged)},
                 {"faster_route", name_of(size.faster)},
                 {"tma_speedup", verdict_json(size.tma_gain)["speedup"]},
                 {"policy_cost", json_of(size.policy_cost)},
                 {"source_in_cache", size.is_cached}});
    return json;
}

Json crossover_json(const std::vector<SizeOutcome>& sizes) {
    if (describe_crossover(sizes).empty()) return nullptr;
    Json ranges = Json::array();
    for (const TmaRange& range : tma_ranges(sizes)) {
        ranges.push_back({{"after", json_of(range.after)},
                          {"first", range.first},
                          {"last", range.last},
                          {"until", json_of(range.until)}});
    }
    return ranges;
}

Json machine_json(const std::optional<Machine>& machine) {
    if (!machine) return nullptr;
    return {{"gpu", machine->gpu},          {"nvshmem", text_or_null(machine->nvshmem)},
            {"sms", machine->sms},          {"l2_bytes", machine->l2_bytes},
            {"pes", machine->pes},          {"hosts", machine->hosts},
            {"mapped", machine->is_mapped}, {"shares_gpu", machine->shares_gpu}};
}

Json failures_json(const Record& record) {
    Json failures = Json::array();
    for (const Batch& batch : record.batches) {
        for (const Reading& reading : batch.readings) {
            if (!reading.is_fault()) continue;
            Json& json = failures.emplace_back(shape_json(reading.shape));
            json.update(
                {{"size", reading.size}, {"reason", reading.reason}, {"launch", batch.name}});
        }
    }
    return failures;
}

}  // namespace

Json shape_values(const Shape& shape) {
    Json values = shape_json(shape);
    for (Json& value : values) {
        if (value.is_number()) value = value.dump();
    }
    return values;
}

Json report_json(const Report& report) {
    const Record& record = report.record;
    const SizeOutcome* headline = report.outcome.headline();
    Json sizes = Json::array();
    for (const SizeOutcome& size : report.outcome.sizes)
        sizes.push_back(size_json(size, *record.machine));
    Json json = json_document("tune");
    json.update({{"workload", name_of(record.request.call)},
                 {"size", headline ? Json(headline->size) : Json()},
                 {"best", shape_values(headline ? headline->best.shape : baseline)},
                 {"launches", record.batches.size()},
                 {"confirmed", headline && headline->is_confirmed()},
                 {"speedup", headline ? verdict_json(headline->gain)["speedup"] : Json()},
                 {"finished", record.is_finished},
                 {"exports", json_of(settings_for(record, report.outcome))},
                 {"sizes", sizes},
                 {"crossover", crossover_json(report.outcome.sizes)},
                 {"max_ctas", json_of(record.request.max_ctas)},
                 {"machine", machine_json(record.machine)},
                 {"failures", failures_json(record)},
                 {"seed", record.request.seed},
                 {"folder", report.folder},
                 {"findings", json_of(report.findings)}});
    return json;
}

}  // namespace shmemtune::tune::workload
