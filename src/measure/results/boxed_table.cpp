#include <utility>

#include "measure/results/layouts.h"
#include "measure/results/perftest.h"

namespace shmemtune::results {

bool BoxedTableReader::read_header(Draft& draft, const std::vector<std::string_view>& cells) {
    const bool counts_threads = iequals(cells[0], "threads per block");
    const auto title = words(cells[1]);
    if (!counts_threads && !iequals(cells[0], "size (Bytes)")) return false;
    if (title.size() < 2 || contains(cells[1], "(")) return false;

    Curve curve = std::exchange(titled_, {});
    curve.metric = title[title.size() - 2];
    curve.unit = title.back();
    curve.size_is_threads = counts_threads;
    curve_ = start_perftest_table(draft, std::move(curve));
    columns_ = cells.size();
    const Curve& started = draft.curve(*curve_);
    if (started.metric == "bandwidth") report_binary_gigabytes(draft, started);
    return true;
}

bool BoxedTableReader::read(Draft& draft, std::string_view text) {
    if (!text.starts_with('|')) return false;
    const bool is_whole = trim(text, "` ").ends_with('|');
    std::vector<std::string_view> cells = split(trim(text, "|` "), '|');
    for (std::string_view& cell : cells) cell = trim(cell);

    if (cells.size() == 2 && is_job_name(cells[0])) {
        close();
        titled_ = {.test = std::string(cells[0]),
                   .labels = subjob_labels(cells[0], cells[1]),
                   .evidence = draft.here()};
        return true;
    }
    if (cells.size() >= 2 && read_header(draft, cells)) return true;
    if (!curve_ || cells[0].empty() || cells[0].starts_with('-')) return false;
    if (!is_digit(cells[0].front())) {
        close();  // Another program's box, such as nvidia-smi's.
        return false;
    }
    if (!is_whole || cells.size() < columns_) {
        draft.report_cut_row();
        return true;
    }
    const auto size = parse_size(cells[0]);
    const auto value = parse_number(cells[1]);
    if (size && value && cells.size() == columns_) {
        draft.add_point(*curve_, {*size, *value});
    } else {
        draft.report_unreadable_row();
    }
    return true;
}

}  // namespace shmemtune::results
