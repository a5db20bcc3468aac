#include "measure/results/layouts.h"
#include "measure/results/perftest.h"

namespace shmemtune::results {
namespace {

struct Row {
    std::string_view job;
    std::string_view subjob;
    std::string_view metric;
    std::string_view signed_unit;
    Point point;
};

bool is_signed_unit(std::string_view word) {
    return word.size() > 1 && (word[0] == '+' || word[0] == '-') && !parse_number(word);
}

/// `mean=1.5 stddev=NA min=1.5 max=1.5 repetitions=1`
bool read_statistics(Point& point, std::string_view text) {
    const auto field = [&](std::string_view key) {
        return first_word(text_after(text, key).value_or(""));
    };
    const auto mean = parse_number(field(" mean="));
    const auto repetitions = parse_count(field(" repetitions="));
    if (!mean || !repetitions) return false;
    point.value = *mean;
    point.repetitions = *repetitions;
    point.stddev = parse_spread(field(" stddev="));
    point.min = parse_spread(field(" min="));
    point.max = parse_spread(field(" max="));
    return true;
}

/// `job___subjob___size__4___metric`, then the value and the unit, or the unit and statistics.
std::optional<Row> parse_row(std::string_view text, bool has_statistics) {
    constexpr std::string_view separator = "___";
    constexpr std::string_view size_marker = "___size__";
    const std::size_t job_end = text.find(separator);
    const std::size_t subjob_end = text.find(size_marker);
    if (subjob_end == std::string_view::npos || subjob_end < job_end + separator.size())
        return std::nullopt;
    Row row{text.substr(0, job_end), text.substr(0, subjob_end).substr(job_end + separator.size())};

    text.remove_prefix(subjob_end + size_marker.size());
    const std::size_t size_end = text.find(separator);
    const auto size = parse_size(text.substr(0, size_end));
    if (size_end == std::string_view::npos || !size) return std::nullopt;
    row.point.size = *size;

    const auto rest = words(text.substr(size_end + separator.size()));
    const auto unit = std::ranges::find_if(rest, is_signed_unit);
    if (unit == rest.end() || unit == rest.begin()) return std::nullopt;
    row.metric = rest.front();
    row.signed_unit = *unit;
    if (has_statistics) {
        return read_statistics(row.point, " " + join(rest, " ")) ? std::optional(row)
                                                                 : std::nullopt;
    }
    const auto value = parse_number(*(unit - 1));
    if (!value) return std::nullopt;
    row.point.value = *value;
    return row;
}

}  // namespace

bool MachineLineReader::read(Draft& draft, std::string_view text) {
    // Each table starts with its bare job name.
    if (const auto job = tables_.find(text); job != tables_.end()) tables_.erase(job);
    const std::size_t start = text.find("&&&&");
    if (start == std::string_view::npos) return false;
    text = trim(text.substr(start + 4));
    const std::string_view tag = first_word(text);
    if (tag != "PERF" && tag != "PERF_STATS") return false;

    auto row = parse_row(trim(text.substr(tag.size())), tag == "PERF_STATS");
    if (!row) {
        draft.report_cut_row();
        return true;
    }
    const std::string unit(row->signed_unit.substr(1));
    auto& open = tables_[std::string(row->job)];
    const std::string key = std::string(row->subjob) + "\n" + std::string(row->metric);
    auto table = open.find(key);
    const bool goes_on = table != open.end() && row->point.size > table->second.last_size;
    if (goes_on && draft.curve(table->second.curve).unit != unit) {
        draft.report_cut_row();
        return true;
    }
    if (!goes_on) {
        const std::size_t curve = start_perftest_table(
            draft, {std::string(row->job), std::string(row->metric), unit,
                    row->signed_unit.starts_with('+'), subjob_labels(row->job, row->subjob)});
        table = open.insert_or_assign(key, OpenTable{curve, 0}).first;
    }
    table->second.last_size = row->point.size;
    draft.add_point(table->second.curve, std::move(row->point));
    return true;
}

}  // namespace shmemtune::results
