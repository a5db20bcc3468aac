#include "measure/results/layouts.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune::results {
namespace {

constexpr std::string_view marker = "shmemtune-bench ";
constexpr int newest_format = 1;

Labels fields_of(std::string_view text) {
    Labels fields;
    for (const std::string_view word : words(text)) {
        const std::size_t equals = word.find('=');
        if (equals == std::string_view::npos) continue;
        const std::string key(word.substr(0, equals));
        if (is_one_of(key, {"gpu", "reason", "value"})) {
            fields[key] = text.substr(word.data() - text.data() + equals + 1);
            break;
        }
        fields[key] = word.substr(equals + 1);
    }
    return fields;
}

std::string take(Labels& fields, const std::string& key) {
    auto node = fields.extract(key);
    return node ? std::move(node.mapped()) : "";
}

void read_fact(Draft& draft, Labels& fields) {
    const std::string name = take(fields, "name");
    if (name.empty() || !fields.contains("value")) return;
    const std::string value = take(fields, "value");
    if (name == "format" && leading_number(value) > newest_format) {
        const EvidenceRef line = draft.here();
        throw InputError(line->file, line->line,
                         formatted("is in format {}, and this shmemtune reads format {}; use a "
                                   "newer shmemtune",
                                   value, newest_format));
    }
    draft.output.facts[name] = value;
}

}  // namespace

void OwnLineReader::read_point(Draft& draft, Labels fields) {
    const std::string samples = take(fields, "samples");
    if (samples.empty() || samples.ends_with(',')) return draft.report_cut_row();
    Curve curve{take(fields, "test"), take(fields, "metric"), take(fields, "unit")};
    const auto size = parse_size(take(fields, "size"));
    if (!size || curve.test.empty() || curve.unit.empty() ||
        !is_one_of(curve.metric, {"bandwidth", "latency", "rate"})) {
        return draft.report_unreadable_row();
    }
    Point point{.size = *size};
    for (const std::string_view word : split(samples, ',')) {
        const auto sample = parse_number(word);
        if (!sample) return draft.report_unreadable_row();
        point.samples.push_back(*sample);
    }
    fields.erase("iterations");
    curve.labels = std::move(fields);
    const auto [entry, is_new] = curves_.try_emplace({curve.test, curve.unit, curve.labels});
    if (is_new) entry->second = draft.add_curve(std::move(curve));
    const std::size_t index = entry->second;
    if (std::ranges::all_of(point.samples, [&](double x) { return draft.accepts(index, x); })) {
        draft.curve(index).points.push_back(std::move(point));
    }
}

bool OwnLineReader::read(Draft& draft, std::string_view text) {
    const std::size_t start = text.rfind(marker);
    if (start == std::string_view::npos) return false;
    // Two ranks can write into one line, and only the last part of it is surely whole.
    if (contains(text.substr(0, start), marker)) draft.report_cut_row();
    text.remove_prefix(start + marker.size());
    const std::string_view kind = first_word(text);
    Labels fields = fields_of(text);
    const auto pe = parse_count(value_of(fields, "pe"));
    if (kind == "point") {
        read_point(draft, std::move(fields));
    } else if (kind == "fact") {
        read_fact(draft, fields);
    } else if (kind == "rank" && pe) {
        draft.output.ranks.push_back({*pe, parse_count(fields["pes"]), fields["host"],
                                      fields["gpu"], fields["bus"], fields["uuid"], std::nullopt,
                                      parse_count(fields["device"]), draft.here()});
        unfinished_pes_[*pe] = draft.here();
    } else if (kind == "skip") {
        draft.output.skipped.push_back({fields["test"], fields["reason"]});
    } else if (kind == "error") {
        const std::string& test = fields["test"];
        draft.report({"benchmark-error", Severity::error,
                      formatted("{} failed: {}.", test.empty() ? "The benchmark" : test,
                                trim(fields["reason"], ". ")),
                      "Do not use its numbers."});
    } else if (kind == "done" && pe) {
        draft.output.finished_pes.push_back(*pe);
        unfinished_pes_.erase(*pe);
    }
    return true;
}

void OwnLineReader::finish(Draft& draft) const {
    for (const auto& [pe, evidence] : unfinished_pes_) {
        draft.report({"run-unfinished",
                      Severity::warning,
                      "A PE started and did not say that it was done.",
                      "The run was stopped or its output is cut off, so results may be missing.",
                      {evidence}});
    }
}

}  // namespace shmemtune::results
