#include "views/timeline_view.h"

namespace shmemtune {
namespace timeline {
namespace {

Json name_or_null(const std::string& name) {
    return name.empty() ? Json() : Json(name);
}

Json item_json(const Item& item) {
    return {{"name", item.name},
            {"signature", item.signature},
            {"operation", name_of(item.operation)},
            {"role", name_of(item.role)},
            {"role_is_inferred", item.role_is_inferred},
            {"count", item.count},
            {"time_ns", item.time},
            {"median_ns", json_of(item.median)},
            {"on_path_ns", json_of(item.on_path)},
            {"tied_ns", item.tied},
            {"waiting_ns", json_of(item.waiting)},
            {"evidence", json_of(Citations{item.evidence})}};
}

Json gap_json(const GapCause& gap) {
    return {{"call", name_or_null(gap.call)},
            {"range", name_or_null(gap.range)},
            {"count", gap.count},
            {"time_ns", gap.time}};
}

Json copy_json(const CopyTotal& copy) {
    return {{"operation", name_of(copy.operation)},
            {"pageable", copy.pageable},
            {"count", copy.count},
            {"bytes", copy.bytes},
            {"time_ns", copy.time},
            {"on_path_ns", copy.on_path}};
}

Json phase_json(const Phase& phase) {
    return {{"name", phase.name},
            {"count", phase.count},
            {"host_ns", json_of(phase.host)},
            {"gpu_ns", json_of(phase.gpu)},
            {"on_path_ns", json_of(phase.on_path)}};
}

Json call_total_json(const CallTotal& call) {
    return {{"name", call.name}, {"count", call.count}, {"time_ns", call.time}};
}

Json course_json(const Course& course) {
    const auto& [path, overlap] = std::tie(course.path, course.overlap);
    return {{"span_ns", course.window.length()},
            {"start_up_ns", course.start_up},
            {"tear_down_ns", course.tear_down},
            {"parts",
             {{"compute_ns", path.compute},
              {"copies_ns", path.copies},
              {"exchanges_ns", path.exchanges},
              {"waits_ns", path.waits},
              {"host_gaps_ns", path.host_gaps},
              {"launch_gaps_ns", path.launch_gaps},
              {"held_ns", path.held}}},
            {"inferred_ns", course.inferred_links},
            {"host_gaps", json_list(course.gaps, gap_json)},
            {"copies", json_list(course.copies, copy_json)},
            {"overlap",
             {{"compute_ns", overlap.compute},
              {"copies_ns", overlap.copies},
              {"copies_hidden_ns", overlap.copies_hidden},
              {"communication_ns", overlap.communication},
              {"communication_hidden_ns", overlap.communication_hidden}}},
            {"device_work_ns", course.device_work},
            {"untraced_graphs", course.untraced_graphs},
            {"streams", course.streams},
            {"kernels", course.kernels},
            {"median_kernel_ns", course.median_kernel}};
}

Json traced_rank_json(const RankAnalysis& rank) {
    return {{"name", rank.name},
            {"reports", rank.reports},
            {"gpu", name_or_null(rank.gpu_name)},
            {"work_ns", rank.work},
            {"peer_ns", rank.peer_time},
            {"critical_path", rank.course ? course_json(*rank.course) : Json()},
            {"items", json_list(rank.items, item_json)},
            {"phases", json_list(rank.phases, phase_json)},
            {"calls", json_list(rank.calls, call_total_json)}};
}

Json imbalance_json(const Analysis& analysis) {
    const Imbalance& imbalance = *analysis.imbalance;
    const auto excess_json = [](const Excess& excess) {
        return Json{{"name", excess.name.empty() ? "host gaps" : excess.name},
                    {"time_ns", excess.time}};
    };
    const auto waits_json = [](const RankAnalysis& rank) {
        return Json{{"rank", rank.name}, {"time_ns", rank.excess_wait}, {"last", rank.times_last}};
    };
    const auto name_json = [&](std::size_t rank) { return Json(analysis.ranks[rank].name); };
    if (imbalance.obstacle != Obstacle::none) {
        return {{"late_rank", Json()},
                {"late_ranks", Json::array()},
                {"compared", Json()},
                {"obstacle", name_of(imbalance.obstacle)}};
    }
    return {
        {"late_rank", imbalance.late_ranks.empty() ? Json() : name_json(imbalance.late_ranks[0])},
        {"late_ranks", json_list(imbalance.late_ranks, name_json)},
        {"compared", imbalance.from_work ? "work" : "waits"},
        {"matched_waits", imbalance.matched_waits},
        {"cost_ns", imbalance.cost},
        {"share", imbalance.share},
        {"one_off", imbalance.one_off > 0},
        {"excess", json_list(imbalance.excess, excess_json)},
        {"waits", imbalance.from_work ? Json() : json_list(analysis.ranks, waits_json)}};
}

}  // namespace
}  // namespace timeline

Json timeline_json(const timeline::Analysis& analysis) {
    return {{"critical_path_known", analysis.focused().knows_path()},
            {"focus", analysis.focused().name},
            {"imbalance", analysis.imbalance ? timeline::imbalance_json(analysis) : Json()},
            {"ranks", json_list(analysis.ranks, timeline::traced_rank_json)}};
}

}  // namespace shmemtune
