#include "measure/results/benchmark_output.h"

#include "evidence/log/launcher_prefix.h"
#include "evidence/readers/paste.h"
#include "measure/results/layouts.h"
#include "measure/results/perftest.h"
#include "support/line_reader.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using namespace results;

/// The tables that one process has open.
struct ProcessReaders {
    MachineLineReader machine;
    TuningLineReader tuning;
    BoxedTableReader boxed;
    ColumnTableReader columns;

    /// A full output buffer is written out in the middle of a line.
    bool is_interrupted(Draft& draft, std::string_view text) {
        const std::string_view start = text_before_remark(text);
        if (start.empty()) return false;
        if (const std::string_view name = trim(start, "| ").substr(0, 4);
            !name.empty() && istarts_with("size", name)) {
            boxed.close();
            columns.close(draft);
        } else if (is_digit(start.front()) || start.front() == '|' || start.front() == '&') {
            columns.expect_end_of_row();
        } else {
            return false;
        }
        draft.report_cut_row();
        return true;
    }

    void read(Draft& draft, const std::string& text) {
        const std::string plain = without_markdown(text);
        if (plain.empty() || is_interrupted(draft, text)) return;
        if (machine.read(draft, plain) || tuning.read(draft, plain) || boxed.read(draft, text)) {
            columns.close(draft);
        } else if (columns.read(draft, plain)) {
            boxed.close();
        }
    }
};

class OutputReader {
public:
    explicit OutputReader(const std::string& name) : draft_(name) {}

    void read(const UnprefixedLine& line, std::size_t number) {
        draft_.move_to(number, line.text);
        if (line.is_command) return end_run();
        if (own_.read(draft_, trim(line.text, "` "))) return;
        read_perftest_remarks(draft_, line.text);
        processes_[line.source].read(draft_, line.text);
    }

    BenchmarkOutput finish() && {
        end_run();
        report_perftest_flaws(draft_);
        return std::move(draft_).finish();
    }

private:
    void end_run() {
        for (auto& [source, readers] : processes_) readers.columns.close(draft_);
        processes_.clear();
        own_.finish(draft_);
        own_ = {};
        draft_.options = {};
    }

    Draft draft_;
    OwnLineReader own_;
    std::map<std::string, ProcessReaders> processes_;  ///< By the launcher's tag.
};

}  // namespace

BenchmarkOutput read_benchmark_output(std::istream& input, const std::string& name) {
    LineReader lines(input, name);
    OutputReader reader(name);
    for (std::string line; lines.next(line);) {
        reader.read(without_prefixes(line), lines.line_number());
    }
    return std::move(reader).finish();
}

}  // namespace shmemtune
