#include <array>

#include "measure/results/layouts.h"

namespace shmemtune::results {
namespace {

constexpr auto settings = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"SMs ", "sms"}, {"NVL chunk ", "nvl_chunk"}, {"RDMA chunk ", "rdma_chunk"}});

Labels settings_of(std::string_view text) {
    Labels labels;
    for (const auto& [marker, key] : settings) {
        if (const auto rest = text_after(text, marker)) {
            labels[std::string(key)] = trim(first_word(*rest), ",:");
        }
    }
    return labels;
}

/// Each `43.2 GB/s (RDMA)`, as its link and its value.
std::vector<std::pair<std::string, double>> bandwidths_of(std::string_view text) {
    const auto parts = words(text, " \t,");
    std::vector<std::pair<std::string, double>> found;
    for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
        const auto value = parts[i] == "GB/s" ? parse_number(parts[i - 1]) : std::nullopt;
        if (value && parts[i + 1].starts_with('(') && parts[i + 1].ends_with(')')) {
            found.emplace_back(trim(parts[i + 1], "()"), *value);
        }
    }
    return found;
}

/// `dispatch (FP8): SMs 24, ...`
void name_sweep(Curve& curve, std::string_view best) {
    const auto parts = words(best.substr(0, best.find(':')), " \t()");
    if (!parts.empty()) curve.test = "deepep_" + lower(parts[0]);
    if (parts.size() > 1) curve.labels["type"] = parts[1];
}

}  // namespace

/// Only the `Best` line that ends a sweep says what was swept.
bool TuningLineReader::read(Draft& draft, std::string_view text) {
    if (!contains(text, "[tuning]")) return false;
    const Labels labels = settings_of(text);
    if (labels.empty()) return false;
    const auto bandwidths = bandwidths_of(text);
    if (bandwidths.empty()) draft.report_cut_row();
    const auto best = text_after(text, "] Best ");

    for (const auto& [link, value] : bandwidths) {
        const auto [entry, is_new] = sweep_.try_emplace(link);
        if (is_new) {
            entry->second =
                draft.add_curve({"deepep_tuning", "bandwidth", "GB/s", true, {{"link", link}}});
        }
        const auto& points = draft.curve(entry->second).points;
        const bool repeats_a_row =
            best && std::ranges::find(points, labels, &Point::labels) != points.end();
        if (!repeats_a_row) draft.add_point(entry->second, {.value = value, .labels = labels});
    }
    if (best) {
        for (const auto& [link, curve] : sweep_) name_sweep(draft.curve(curve), *best);
        sweep_.clear();
    }
    return true;
}

}  // namespace shmemtune::results
