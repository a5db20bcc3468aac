#include "measure/timeline/nsys_rows.h"

#include <cmath>

#include "support/error.h"
#include "support/format.h"
#include "support/parse_number.h"
#include "support/quantity.h"

namespace shmemtune::timeline {
namespace {

/// Eleven days. Sums of many such times still have room, and a double holds each exactly.
constexpr double longest_duration = 1e15;
/// With `--ts-normalize`, stamps count from 1970.
constexpr long double latest_stamp = 4e18L;
constexpr std::size_t max_devices = 1024;

struct OperationName {
    std::string_view spellings;
    Operation operation;
};

constexpr auto operation_names = std::to_array<OperationName>({
    {"memset", Operation::memset},
    {"host-to-device htod host-to-array htoa", Operation::to_device},
    {"device-to-host dtoh array-to-host atoh", Operation::to_host},
    {"device-to-device dtod", Operation::within_device},
    {"peer-to-peer ptop", Operation::to_peer},
});

Operation operation_of(std::string_view name) {
    if (!istarts_with(name, "[CUDA ") || !icontains(name, "mem")) return Operation::kernel;
    for (const OperationName& known : operation_names) {
        for (const std::string_view spelling : words(known.spellings)) {
            if (icontains(name, spelling)) return known.operation;
        }
    }
    return Operation::other_copy;
}

/// Commas that part thousands are dropped. A decimal comma is known only between semicolons.
std::optional<long double> parse_cell(std::string_view text, char separator) {
    if (const auto whole = parse_whole<std::int64_t>(text)) return *whole;
    // A spreadsheet that wrote an exponent has dropped digits.
    if (icontains(text, "e")) return std::nullopt;
    const bool decimal_comma =
        separator == ';' && !contains(text, ".") && std::ranges::count(text, ',') == 1;
    return parse_grouped(text, decimal_comma ? ',' : '.');
}

class Row {
public:
    Row(ReportRows& rows, const TableHeading& heading, const std::vector<std::string>& cells,
        std::size_t line)
        : rows_(rows), heading_(heading), cells_(cells), line_(line) {}

    [[nodiscard]] std::string_view text(Field field) const {
        return heading_[field] ? cells_[heading_[field]->index] : std::string_view();
    }

    [[nodiscard]] long double number(Field field) const {
        const auto value = parse_cell(text(field), heading_.layout.separator());
        if (!value && text(field).ends_with("\xe2\x80\xa6")) {
            fail(field, "was cut by nsys to fit its column. Export with `--format csv`");
        }
        if (!value) fail(field, "is not a plain number. Give the file as nsys wrote it");
        const long double scaled = *value * scale(field);
        const bool is_stamp = field == Field::start || field == Field::host_start;
        if (is_stamp ? std::abs(scaled) > latest_stamp : scaled < 0 || scaled > longest_duration) {
            fail(field, "is out of range");
        }
        return scaled;
    }

    [[nodiscard]] std::int64_t whole(Field field) const { return std::llround(number(field)); }

    [[nodiscard]] std::optional<std::int64_t> if_given(Field field) const {
        return text(field).empty() ? std::nullopt : std::optional(whole(field));
    }

    [[nodiscard]] Interval interval(Field start, Field duration) const {
        const Nanoseconds from = whole(start);
        return {from, from + whole(duration)};
    }

    NameId name(Field field) {
        std::string_view name = text(field);
        // A range is "domain:name", and the default domain is empty.
        if (name.starts_with(':')) name.remove_prefix(1);
        const auto [entry, is_new] = rows_.ids.try_emplace(std::string(name), rows_.names.size());
        if (is_new) rows_.names.emplace_back(name);
        return entry->second;
    }

    HostEvent host_event(Field start, Field duration, Field name_field) {
        return {.time = interval(start, duration),
                .name = name(name_field),
                .thread = if_given(Field::thread).value_or(no_id),
                .correlation = if_given(Field::correlation).value_or(no_id),
                .process = if_given(Field::process).value_or(no_id)};
    }

    GpuEvent gpu_event() {
        require_name();
        GpuEvent event{.time = interval(Field::start, Field::duration),
                       .name = name(Field::name),
                       .operation = operation_of(text(Field::name)),
                       .device = device(),
                       .stream = if_given(Field::stream).value_or(no_id),
                       .correlation = if_given(Field::correlation).value_or(no_id),
                       .line = line_};
        if (event.operation == Operation::kernel) {
            event.blocks = side(Field::grid_x) * side(Field::grid_y) * side(Field::grid_z);
            return event;
        }
        event.pageable = iequals(text(Field::source), "pageable") ||
                         iequals(text(Field::destination), "pageable");
        if (!text(Field::bytes).empty()) event.bytes = static_cast<double>(number(Field::bytes));
        // Sizes are rounded to a thousandth of a megabyte.
        if (event.bytes == 0 && !text(Field::throughput).empty()) {
            event.bytes = std::round(number(Field::throughput) * event.time.length() / 1e9);
        }
        return event;
    }

    Total total() {
        if (heading_.report != Report::range_sum) require_name();
        return {.name = name(Field::name),
                .operation = operation_of(text(Field::name)),
                .time = whole(Field::total),
                .count = whole(Field::count),
                .median = if_given(Field::median),
                .least = if_given(Field::least),
                .line = line_};
    }

private:
    [[noreturn]] void fail(Field field, std::string_view problem) const {
        throw InputError(rows_.file, line_,
                         formatted("`{}` in column {} of {} {}", text(field).substr(0, 40),
                                   heading_[field]->index + 1, name_of(heading_.report), problem));
    }

    /// A grid is only a hint, so one that cannot be read is unknown.
    [[nodiscard]] double side(Field field) const {
        return static_cast<double>(
            parse_cell(text(field), heading_.layout.separator()).value_or(0));
    }

    void require_name() const {
        if (text(Field::name).empty()) throw InputError(rows_.file, line_, "this row has no name");
    }

    [[nodiscard]] double scale(Field field) const {
        const std::string& unit = heading_[field]->unit;
        if (unit.empty() || unit == "ns") return 1;
        if (const auto nanoseconds = nanoseconds_in_unit(unit)) return *nanoseconds;
        if (const auto [bytes, base] = split_prefix(unit); is_one_of(base, {"b", "b/s", "bps"}))
            return bytes;
        fail(field, formatted("has the unknown unit `{}`. Export with `--timeunit nsec`", unit));
    }

    int device() {
        const auto found = std::ranges::find(rows_.devices, text(Field::device));
        const auto index = static_cast<std::size_t>(found - rows_.devices.begin());
        if (index == max_devices) fail(Field::device, "is past the limit of 1024 devices");
        if (index == rows_.devices.size()) rows_.devices.emplace_back(text(Field::device));
        return static_cast<int>(index);
    }

    ReportRows& rows_;
    const TableHeading& heading_;
    const std::vector<std::string>& cells_;
    std::size_t line_;
};

}  // namespace

void add_row(ReportRows& rows, const TableHeading& heading, const std::vector<std::string>& cells,
             std::size_t line) {
    Row row(rows, heading, cells, line);
    switch (heading.report) {
        case Report::gpu_trace: rows.gpu.push_back(row.gpu_event()); break;
        case Report::api_trace:
        case Report::range_trace:
            rows.host.push_back(row.host_event(Field::start, Field::duration, Field::name));
            break;
        case Report::launch_trace:
            rows.gpu.push_back(row.gpu_event());
            rows.host.push_back(
                row.host_event(Field::host_start, Field::host_duration, Field::host_name));
            break;
        case Report::projected_trace:
            rows.projected.push_back(row.host_event(Field::start, Field::duration, Field::name));
            rows.host.push_back(
                row.host_event(Field::host_start, Field::host_duration, Field::name));
            break;
        case Report::api_sum:
            // The summary of the operating system's calls has the same heading.
            if (istarts_with(row.text(Field::name), "cu")) rows.call_totals.push_back(row.total());
            break;
        default:
            if (iequals(row.text(Field::category), "CUDA_API")) {
                rows.report = Report::api_gpu_sum;
                rows.call_totals.push_back(row.total());
            } else {
                rows.totals.push_back(row.total());
            }
    }
}

}  // namespace shmemtune::timeline
