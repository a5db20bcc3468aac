#include "measure/profile/ncu_csv.h"

#include <cmath>

#include "evidence/readers/paste.h"
#include "measure/profile/counter_tally.h"
#include "measure/profile/ncu_messages.h"
#include "support/csv.h"
#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"
#include "support/parse_number.h"
#include "support/phrases.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t no_column = std::string::npos;
constexpr std::size_t most_kept_message_bytes = 65536;

struct NcuColumns {
    NcuColumns(Cells cells, char between) : names(std::move(cells)), separator(between) {}

    [[nodiscard]] std::size_t find(std::initializer_list<std::string_view> choices) const {
        for (const std::string_view choice : choices) {
            for (std::size_t column = 0; column < names.size(); ++column) {
                if (iequals(trim(names[column]), choice)) return column;
            }
        }
        return no_column;
    }
    [[nodiscard]] bool is_long() const { return metric != no_column && value != no_column; }

    Cells names;
    char separator;
    Cells units = Cells(names.size());  ///< Of the raw page.
    std::size_t id = find({"ID"});
    std::size_t process = find({"Process ID", "Process"});
    std::size_t host = find({"Host Name"});
    std::size_t kernel = find({"Kernel Name", "Demangled Name", "Function Name"});
    std::size_t grid = find({"Grid Size"});
    std::size_t block = find({"Block Size"});
    std::size_t device = find({"Device", "Device Name"});
    std::size_t capability = find({"CC"});
    std::size_t count = find({"Invocations"});
    std::size_t metric = find({"Metric Name"});
    std::size_t unit = find({"Metric Unit"});
    std::size_t value = find({"Metric Value", "Average"});
    std::size_t rule = find({"Rule Description"});
};

std::string_view cell_at(const Cells& cells, std::size_t column) {
    return column < cells.size() ? std::string_view(cells[column]) : "";
}

std::optional<NcuColumns> read_ncu_heading(std::string_view line) {
    if (!icontains(line, " Name")) return std::nullopt;
    for (const char separator : {',', ';', '\t'}) {
        NcuColumns columns(split_csv(line, separator), separator);
        const bool is_wide = std::ranges::any_of(
            columns.names, [](const std::string& name) { return contains(name, "__"); });
        if (columns.kernel == no_column || !(columns.is_long() || is_wide)) continue;
        // The graphical program exports "name [unit]".
        for (std::size_t column = 0; column < columns.names.size(); ++column) {
            std::string& name = columns.names[column];
            const auto parts = words(name, "[]");
            if (parts.size() > 1) columns.units[column] = parts[1];
            name = parts.empty() ? "" : metric_of(first_word(parts[0]), "");
            if (!contains(name, "_")) name.clear();
        }
        return columns;
    }
    return std::nullopt;
}

std::string without_paste_marks(std::string line) {
    remove_terminal_codes(line);
    std::string_view text = line;
    take_rank_prefix(text);
    return std::string(trim(text, " \r"));
}

class NcuReader {
public:
    explicit NcuReader(const std::string& name) : name_(name), tally_(name) {}

    void read(std::string_view text, std::size_t line) {
        line_ = line;
        if (!text.starts_with("==")) {
            if (auto heading = read_ncu_heading(text)) {
                end_launch();
                columns_ = std::move(heading);
                ++tables_;
                return;
            }
            if (columns_ && read_row(text)) return;
        }
        note_conditions(text, profile_);
        if (text.starts_with("==") && !text.starts_with("==PROF") &&
            messages_.size() < most_kept_message_bytes) {
            messages_.append(text).append("\n");
        }
    }

    CounterProfile finish(std::optional<int> process) {
        end_launch();
        if (tally_.empty()) throw InputError(name_, 0, why_empty());
        tally_.fill(profile_, decimal_reading(), process);
        if (const std::string error = first_ncu_error(messages_); !error.empty()) {
            profile_.findings.push_back(
                {"profile-incomplete",
                 Severity::warning,
                 sentence("Kernels may be missing, as Nsight Compute said: " + error),
                 "Profile a run that ends well.",
                 {cite({name_})}});
        }
        return std::move(profile_);
    }

private:
    /// False for a line that is not of the table, such as the program's own output.
    bool read_row(std::string_view text) {
        const NcuColumns& columns = *columns_;
        const Cells cells = split_csv(text, columns.separator);
        const std::string_view id = cell_at(cells, columns.id);
        if (cell_at(cells, columns.kernel).empty()) {
            if (parse_count_cell(id) && cells.size() == columns.names.size())
                throw InputError(name_, line_, "the row has no kernel name");
            const bool is_units = !columns.is_long() && id.empty() &&
                                  cells.size() * 2 > columns.names.size() &&
                                  !trim(join(cells, "")).empty();
            if (is_units) (columns_->units = cells).resize(columns.names.size());
            return is_units;
        }
        if (!parse_count_cell(columns.id != no_column ? id : cell_at(cells, columns.count)))
            return false;
        const std::size_t needed = columns.is_long() ? columns.value + 1 : columns.names.size();
        const bool is_cut = ends_inside_quotes(text, columns.separator);
        if (is_cut || cells.size() < needed) {
            if (!is_cut && !text.starts_with('"') && cells.size() * 2 <= needed) return false;
            if (is_cut && cells.size() > needed) return true;  // A rule of several lines.
            throw InputError(name_, line_, "the row is cut short; save or export the CSV again");
        }
        begin_launch(cells);
        read_values(cells);
        return true;
    }

    void read_values(const Cells& cells) {
        const NcuColumns& columns = *columns_;
        if (!columns.is_long()) {
            for (std::size_t column = 0; column < columns.names.size(); ++column)
                take(columns.names[column], columns.units[column], cells[column]);
            return;
        }
        const std::string_view unit = cell_at(cells, columns.unit);
        take(metric_of(cells[columns.metric], unit), unit, cells[columns.value]);
        for (const auto& [metric, value] : metrics_in_rule(cell_at(cells, columns.rule)))
            launch_->values.try_emplace(std::string(metric), Readings{value, value});
    }

    void begin_launch(const Cells& cells) {
        const NcuColumns& columns = *columns_;
        const auto process = words(cell_at(cells, columns.process), "[] ");
        ProfiledLaunch next{
            .process = process.empty() ? 0 : parse_count_cell(process.front()).value_or(0),
            .host = std::string(cell_at(cells, columns.host)),
            .device = std::string(cell_at(cells, columns.device)),
            .id = formatted("{}.{}", tables_, cell_at(cells, columns.id)),
            .signature = cells[columns.kernel],
            .grid = read_dimensions(cell_at(cells, columns.grid)),
            .block = read_dimensions(cell_at(cells, columns.block)),
            .count =
                std::clamp(parse_count_cell(cell_at(cells, columns.count)).value_or(1), 1, 1 << 24),
            .line = line_};
        const auto identity = [](const ProfiledLaunch& launch) {
            return std::tie(launch.id, launch.process, launch.device, launch.signature, launch.grid,
                            launch.block);
        };
        if (launch_ && identity(*launch_) == identity(next)) return;
        end_launch();
        const Readings capability = read_either_way(cell_at(cells, columns.capability));
        const double version = capability[0].value_or(capability[1].value_or(0));
        next.architecture = static_cast<int>(std::lround(std::clamp(version, 0.0, 99.0) * 10));
        if (!next.device.empty() && !is_digit(next.device.front())) next.gpu_name = next.device;
        launch_ = std::move(next);
    }

    void end_launch() {
        if (launch_) tally_.add(std::move(*launch_));
        launch_.reset();
    }

    void take(const std::string& metric, std::string_view unit, std::string_view cell) {
        if (metric.empty()) return;
        if (metric == "device__attribute_display_name") launch_->gpu_name = cell;
        Readings readings = read_either_way(cell);
        const bool is_number = readings[0] || readings[1];
        if (metric == duration_metric) check_duration(unit, cell, is_number);
        if (!is_number) return;
        if (readings[0] != readings[1] && differs_.second.empty())
            differs_ = {line_, std::string(cell)};
        for (const std::size_t way : {0, 1}) {
            if (readings[way]) *readings[way] *= unit_scale(unit);
            if (!readings[way] && ruled_out_[way] == 0) ruled_out_[way] = line_;
        }
        launch_->values.try_emplace(metric, readings);
    }

    void check_duration(std::string_view unit, std::string_view cell, bool is_number) const {
        if (cell.empty() || icontains(cell, "n/a") || icontains(cell, "nan")) return;
        if (!is_number || cell.starts_with('-'))
            throw InputError(name_, line_, formatted("'{}' is not a duration", cell));
        if (is_time_unit(unit)) return;
        throw InputError(name_, line_,
                         unit.empty() ? "the duration has no unit; keep the units that ncu prints"
                                      : formatted("'{}' is not a unit of time", unit));
    }

    [[nodiscard]] std::size_t decimal_reading() const {
        if (ruled_out_[0] != 0 && ruled_out_[1] != 0) {
            throw InputError(name_, std::max(ruled_out_[0], ruled_out_[1]),
                             formatted("has a decimal comma in line {} and a decimal point in line "
                                       "{}; export the CSV again",
                                       ruled_out_[0], ruled_out_[1]));
        }
        if (ruled_out_[0] != 0) return 1;
        if (ruled_out_[1] == 0 && columns_->separator == ';' && !differs_.second.empty()) {
            throw InputError(
                name_, differs_.first,
                formatted("'{}' may have a decimal mark or a thousands separator; give "
                          "the CSV as ncu wrote it",
                          differs_.second));
        }
        return 0;
    }

    [[nodiscard]] std::string why_empty() const {
        if (const auto failure = known_ncu_failure(messages_))
            return formatted("holds no kernel. {} {}", failure->message, failure->fix);
        if (const std::string error = first_ncu_error(messages_); !error.empty())
            return "holds no kernel. Nsight Compute said: " + error;
        if (icontains(messages_, "No kernels were profiled"))
            return "holds no kernel: the program launched none that ncu's filters match";
        if (columns_)
            return "has a heading and no row, so it is cut short; save or export it again";
        return "has no table of Nsight Compute; make one with `ncu --csv --page raw`";
    }

    std::string name_;
    CounterTally tally_;
    CounterProfile profile_;
    std::optional<NcuColumns> columns_;
    std::optional<ProfiledLaunch> launch_;
    std::string messages_;
    std::size_t line_ = 0;
    int tables_ = 0;
    std::array<std::size_t, 2> ruled_out_{};  ///< The first line that each reading does not fit.
    std::pair<std::size_t, std::string> differs_;
};

}  // namespace

bool is_ncu_heading(std::string_view line) {
    return read_ncu_heading(without_paste_marks(std::string(line))).has_value();
}

CounterProfile read_ncu_csv(std::istream& input, const std::string& name,
                            std::optional<int> process) {
    LineReader lines(input, name);
    lines.allow(max_ncu_csv_bytes);
    NcuReader reader(name);
    for (std::string line; lines.next(line);)
        reader.read(without_paste_marks(line), lines.line_number());
    CounterProfile profile = reader.finish(process);
    infer_replay(profile);
    return profile;
}

}  // namespace shmemtune
