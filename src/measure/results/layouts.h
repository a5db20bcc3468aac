#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "measure/results/draft.h"

/// A reader for each layout. `read` returns whether the line was its own.
namespace shmemtune::results {

/// `shmemtune-bench point test=put_bw ...`
class OwnLineReader {
public:
    bool read(Draft& draft, std::string_view text);
    void finish(Draft& draft) const;

private:
    void read_point(Draft& draft, Labels fields);

    std::map<std::tuple<std::string, std::string, Labels>, std::size_t> curves_;
    std::map<int, EvidenceRef> unfinished_pes_;
};

/// `&&&& PERF` and `&&&& PERF_STATS`
class MachineLineReader {
public:
    bool read(Draft& draft, std::string_view text);

private:
    struct OpenTable {
        std::size_t curve;
        std::int64_t last_size;
    };
    /// By job, then by subjob and metric.
    std::map<std::string, std::map<std::string, OpenTable>, std::less<>> tables_;
};

/// `| size (Bytes) | BW GB/sec |`
class BoxedTableReader {
public:
    bool read(Draft& draft, std::string_view text);
    void close() { curve_.reset(); }

private:
    bool read_header(Draft& draft, const std::vector<std::string_view>& cells);

    Curve titled_;  ///< What the last title row says.
    std::optional<std::size_t> curve_;
    std::size_t columns_ = 0;
};

/// `size(B) scope BW (GB/sec)`, the collectives' tables, and `size (B) PE 0 -> PE 1`
class ColumnTableReader {
public:
    bool read(Draft& draft, std::string_view text);
    void close(Draft& draft);
    void expect_end_of_row();

private:
    struct Title {
        std::string test;
        std::string unit;
        EvidenceRef evidence;
    };
    /// A row has the size, perhaps a count, the words, then the numbers.
    struct OpenTable {
        std::size_t curve = 0;
        bool has_count = false;
        bool has_pairs = false;
        std::vector<std::string> word_columns;
        std::vector<std::string> number_columns;
        std::string last_words;
        std::size_t full_rows = 0;  ///< Those whose last number has all of its decimals.
        std::size_t short_rows = 0;
        EvidenceRef last_row_if_short;
        bool row_was_split = false;  ///< The next row may start with only the end of its size.
    };

    bool read_title(Draft& draft, std::string_view text);
    bool read_header(Draft& draft, std::string_view text);
    bool is_split_row(Draft& draft, std::string_view first_cell);
    bool read_row(Draft& draft, std::string_view text);
    void add_row(Draft& draft, Point point, const std::vector<std::string_view>& numbers);
    void add_pair_row(Draft& draft, std::int64_t size,
                      const std::vector<std::string_view>& numbers);

    Title title_;
    std::optional<OpenTable> table_;
};

/// DeepEP's `[tuning] SMs 24, NVL chunk 4: 280.10 GB/s (NVL)`
class TuningLineReader {
public:
    bool read(Draft& draft, std::string_view text);

private:
    std::map<std::string, std::size_t> sweep_;  ///< The open curve of each link.
};

}  // namespace shmemtune::results
