#include "views/tma_fields.h"
#include "views/verify_view.h"

namespace shmemtune {
namespace {

Json blocker_json(const Obstacle& blocker, const TmaKernel& kernel) {
    // What is wrong with the target stands at the kernel.
    const SourcePlace& place = blocker.place.line > 0 ? blocker.place : kernel.place;
    return {{"id", blocker.id},   {"message", blocker.message}, {"fix", blocker.fix},
            {"file", place.file}, {"line", place.line},         {"kernel", kernel.name}};
}

Json route_json(const tma::CallRoute& call) {
    return {{"api", call.api.name},
            {"file", call.place.file},
            {"line", call.place.line},
            {"scope", name_of(call.api.scope)},
            {"route", name_of(call.path)},
            {"reason", call.reason},
            {"bytes", json_of(call.bytes)},
            {"bytes_text", call.bytes_text},
            {"alignment_proven", call.is_aligned},
            {"issuers", call.issuers},
            {"callers_per_cta", json_of(call.callers_per_cta)}};
}

Json occupancy_json(const tma::Occupancy& row) {
    return {{"line", row.place.line},
            {"ctas", json_of(row.ctas)},
            {"threads", json_of(row.threads)},
            {"own_shared_bytes", row.own_bytes_text.empty() ? Json(row.own_bytes) : Json()},
            {"ctas_per_sm_before", row.ctas_per_sm_before},
            {"ctas_per_sm_after", row.ctas_per_sm_after},
            {"must_be_resident", row.must_be_resident}};
}

Json tma_kernel_json(const TmaReport& report, const TmaKernel& kernel) {
    Json fields = Json::object();
    for (const TmaField& field : tma_fields(report, kernel)) fields[field.label] = field.text;
    return {
        {"name", kernel.name},
        {"line", kernel.place.line},
        {"state", name_of(kernel.state)},
        {"outcome", outcome_of(report, kernel)},
        {"donation", kernel.state == TmaState::patchable ? Json(name_of(kernel.donation)) : Json()},
        {"calls", json_list(kernel.calls, route_json)},
        {"occupancy", json_list(kernel.occupancy, occupancy_json)},
        {"changes", json_list(kernel.changes,
                              [](const tma::Change& one) {
                                  return Json{{"line", one.line}, {"what", one.what}};
                              })},
        {"direct_candidates", json_list(kernel.direct_candidates,
                                        [](const tma::DirectCandidate& one) {
                                            return Json{{"line", one.place.line},
                                                        {"buffer", one.buffer},
                                                        {"tile", one.tile}};
                                        })},
        {"unverified", kernel.unverified},
        {"fields", std::move(fields)}};
}

}  // namespace

Json tma_json(const TmaReport& report, Json json) {
    const std::vector<TmaKernel>& kernels = report.advice.kernels;
    const TmaKernel& worst = *std::ranges::min_element(kernels, {}, &TmaKernel::state);
    json["outcome"] = outcome_of(report, worst);
    json["state"] = name_of(worst.state);
    json["blockers"] = Json::array();
    for (const TmaKernel& kernel : kernels) {
        for (const Obstacle& blocker : kernel.blockers)
            json["blockers"].push_back(blocker_json(blocker, kernel));
    }
    json["patch"] = report.diff.empty() ? Json() : Json(report.diff);
    json["applied"] = report.action == TmaReport::Action::applied && !report.diff.empty();
    json["kernels"] = json_list(
        kernels, [&](const TmaKernel& kernel) { return tma_kernel_json(report, kernel); });
    json["verification"] = report.verification ? verification_json(*report.verification) : Json();
    json["findings"] = json_of(report.advice.findings);
    return json;
}

}  // namespace shmemtune
