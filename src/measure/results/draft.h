#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/curve.h"
#include "model/version.h"

namespace shmemtune::results {

/// What a perftest says of itself before its tables.
struct RunOptions {
    std::optional<int> ctas;
    std::optional<int> threads;
    std::string scope;
    std::optional<Version> version;
    EvidenceRef evidence;
};

/// The result while it is read, and the line that is being read.
class Draft {
public:
    explicit Draft(std::string file) : file_(std::move(file)) {}

    /// The text must outlast the readers' work on it.
    void move_to(std::size_t number, std::string_view text);
    [[nodiscard]] EvidenceRef here() const;

    /// Findings with one id and message are one finding. Without evidence, it cites this line.
    void report(Finding finding);
    void report_cut_row(EvidenceRef row = nullptr);
    void report_unreadable_row();

    /// False, with an error finding, unless the value is finite and above zero.
    bool accepts(std::size_t curve, double value);

    /// Returns its index. Its metric is given as printed.
    std::size_t add_curve(Curve curve);
    Curve& curve(std::size_t index) { return output.curves[index]; }
    void add_point(std::size_t curve, Point point);

    BenchmarkOutput finish() &&;

    BenchmarkOutput output;
    RunOptions options;
    /// Of each perftest table, the options that stood above it.
    std::map<std::size_t, RunOptions> perftest_tables;

private:
    std::string file_;
    std::size_t number_ = 0;
    std::string_view text_;
};

/// These take the whole text. A number may be negative, infinite or NaN.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_size(std::string_view text);

/// Empty unless it is finite and not negative, as for the `NA` of a single repetition.
std::optional<double> parse_spread(std::string_view text);

}  // namespace shmemtune::results
