#include "measure/timeline/nsys_reader.h"

#include <algorithm>
#include <set>

#include "evidence/readers/paste.h"
#include "measure/timeline/nsys_grouping.h"
#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"

namespace shmemtune::timeline {
namespace {

/// What one process printed into a file.
struct Printer {
    std::string trace;
    std::optional<TableHeading> heading;
    std::size_t table = 0;
};

std::string_view without_quote_marks(std::string_view line) {
    while (line.starts_with('>')) line.remove_prefix(line.starts_with("> ") ? 2 : 1);
    return line;
}

/// The trace in "Processing [rank0.sqlite] with [...]", which older releases word otherwise.
std::optional<std::string> processed_trace(std::string_view line) {
    line = trim(line);
    if (!line.starts_with("Processing [") && !line.starts_with("Running [") &&
        !line.starts_with("Exporting [")) {
        return std::nullopt;
    }
    for (const std::string_view word : words(line, " []")) {
        if (word.ends_with(".sqlite")) return trace_stem(word);
    }
    return std::nullopt;
}

/// Known by the units in its heading. It is no fault, since a glob takes in every report.
bool heads_unused_report(std::string_view line) {
    return is_any_heading(line) && (contains(line, "s)") || contains(line, "B)"));
}

bool starts_with_number(std::string_view cell) {
    if (cell.starts_with('-')) cell.remove_prefix(1);
    return !cell.empty() && is_digit(cell.front());
}

class FileReader {
public:
    FileReader(const std::string& name, std::vector<SourcedRows>& tables, std::size_t& rows)
        : name_(name), tables_(tables), rows_(rows) {}

    void read(std::string_view line, std::size_t number) {
        line = without_quote_marks(line);
        const std::string_view prefix = trim(take_rank_prefix(line), " :");
        auto [entry, is_new] = printers_.try_emplace(std::string(prefix));
        Printer& printer = entry->second;
        if (is_new) printer.trace = formatted("{} {}", trace_stem(name_), prefix);

        if (const auto trace = processed_trace(line)) {
            const std::string folder = name_.substr(0, name_.rfind('/') + 1);
            printer = {formatted("{}{} {}", trace->starts_with('/') ? "" : folder, *trace, prefix)};
        } else if (auto heading = read_heading(line)) {
            has_report_ = true;
            printer.heading = std::move(heading);
            printer.table = tables_.size();
            tables_.push_back({std::string(trim(printer.trace)), {printer.heading->report, name_}});
        } else if (is_any_heading(line)) {
            printer.heading.reset();
            has_report_ = has_report_ || heads_unused_report(line);
        } else if (printer.heading && !printer.heading->layout.take_rule(line)) {
            read_row(printer, line, number);
        }
    }

    [[nodiscard]] bool has_report() const { return has_report_; }
    [[nodiscard]] const EvidenceRef& cut() const { return cut_; }

private:
    void read_row(const Printer& printer, std::string_view line, std::size_t number) {
        const TableHeading& heading = *printer.heading;
        if (is_one_of(trim(line), {"...", "[...]", "\xe2\x80\xa6"})) {
            cut_ = cite({name_, number, std::string(trim(line))});
        }
        std::vector<std::string> cells = heading.layout.cells(line, heading.width);
        while (cells.size() > heading.width && cells.back().empty()) cells.pop_back();
        // Other text, such as nsys's notices or a program's output, may stand between rows.
        const auto numbers = std::ranges::count_if(cells, starts_with_number);
        const bool is_cut_short = numbers > 0 && std::ranges::none_of(line, is_letter);
        if (numbers < 2 && !is_cut_short) return;
        if (cells.size() != heading.width) {
            throw InputError(name_, number,
                             formatted("this row of {} has {} cells, and its heading has {}. Give "
                                       "the whole output of `nsys stats --format csv`",
                                       name_of(heading.report), cells.size(), heading.width));
        }
        if (++rows_ > max_nsys_rows) {
            throw InputError(name_, number,
                             formatted("the traces have more than {} rows. Trace fewer iterations",
                                       max_nsys_rows));
        }
        add_row(tables_[printer.table].rows, heading, cells, number);
    }

    const std::string& name_;
    std::vector<SourcedRows>& tables_;
    std::size_t& rows_;
    std::map<std::string, Printer> printers_;
    EvidenceRef cut_;
    bool has_report_ = false;
};

}  // namespace

bool is_nsys_heading(std::string_view line) {
    const std::string clean = without_terminal_codes(line);
    line = without_quote_marks(clean);
    take_rank_prefix(line);
    return read_heading(line) || heads_unused_report(line);
}

struct NsysReader::State {
    std::vector<SourcedRows> tables;
    std::set<std::string> files;
    std::size_t rows = 0;
    Citations cuts;
};

NsysReader::NsysReader() : state_(std::make_unique<State>()) {}
NsysReader::~NsysReader() = default;

void NsysReader::read(std::istream& input, const std::string& name) {
    if (!state_->files.insert(name).second) return;
    FileReader file(name, state_->tables, state_->rows);
    LineReader lines(input, name);
    lines.allow(max_nsys_bytes);
    for (std::string line; lines.next(line);) {
        remove_terminal_codes(line);
        file.read(line, lines.line_number());
    }
    if (file.cut()) state_->cuts.push_back(file.cut());
    // nsys leaves an empty file for a report that it has no data for.
    if (!file.has_report() && lines.line_number() > 0) {
        throw InputError(name, 0,
                         "holds no report of Nsight Systems that shmemtune reads. Make one with "
                         "`nsys stats --report cuda_gpu_trace --format csv --output . "
                         "FILE.nsys-rep`");
    }
}

Traces NsysReader::finish() {
    std::erase_if(state_->tables, [](const SourcedRows& table) { return table.rows.empty(); });
    Traces traces = group_into_ranks(std::move(state_->tables));
    if (!state_->cuts.empty()) {
        traces.findings.push_back(
            {.id = "timeline-rows-left-out",
             .severity = Severity::warning,
             .message = "Rows were left out of a table, so shares are of the rest, and a gap may "
                        "be no gap.",
             .fix = "Give the whole output of `nsys stats`.",
             .evidence = state_->cuts});
    }
    return traces;
}

}  // namespace shmemtune::timeline
