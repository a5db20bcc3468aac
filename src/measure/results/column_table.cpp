#include <span>
#include <utility>

#include "measure/results/layouts.h"
#include "measure/results/perftest.h"
#include "support/format.h"

namespace shmemtune::results {
namespace {

struct Column {
    std::string name;
    std::string unit;
};

/// A unit in brackets may stand apart from its name.
std::vector<Column> columns_of(std::string_view header) {
    std::vector<Column> columns;
    for (const std::string_view word : words(header)) {
        const std::size_t bracket = word.find('(');
        if (bracket != 0 || columns.empty()) columns.push_back({lower(word.substr(0, bracket))});
        if (bracket != std::string_view::npos)
            columns.back().unit = trim(word.substr(bracket), "()");
    }
    return columns;
}

/// "0->1" for each `PE 0 -> PE 1`.
std::vector<std::string> pairs_of(std::string_view header) {
    const auto parts = words(header);
    std::vector<std::string> pairs;
    for (std::size_t i = 1; i + 2 < parts.size(); ++i) {
        if (parts[i] == "->") pairs.push_back(formatted("{}->{}", parts[i - 1], parts[i + 2]));
    }
    return pairs;
}

bool is_number_cell(std::string_view cell) {
    return cell == "NA" || parse_number(cell);
}

/// The words of a row are its subjob, cut at the dashes. A cell can be empty, or hold a blank.
std::string subjob_of(std::span<const std::string_view> cells, std::size_t columns) {
    std::vector<std::string_view> parts(cells.begin(), cells.end());
    std::erase_if(parts, [](std::string_view part) { return is_one_of(part, {"None", "(null)"}); });
    return join(parts, columns > 1 ? "-" : " ");
}

std::size_t decimals_of(std::string_view number) {
    const std::size_t point = number.find('.');
    return point == std::string_view::npos ? 0 : number.size() - point - 1;
}

}  // namespace

bool ColumnTableReader::read_title(Draft& draft, std::string_view text) {
    const std::size_t bracket = text.find('(');
    const std::string_view name = trim(text.substr(0, bracket), "#* \t");
    const bool is_marked =
        text.starts_with('#') || (bracket != std::string_view::npos && text.ends_with("/s)"));
    if (!is_job_name(name) || (bracket != std::string_view::npos && !text.ends_with(')')))
        return false;
    // A bare word may be prose, or the name of a file: it gives way to a true title.
    if (!is_marked && (title_.evidence || bracket != std::string_view::npos)) return false;
    if (is_marked) close(draft);
    title_ = {
        std::string(name),
        bracket == std::string_view::npos ? "" : std::string(trim(text.substr(bracket), "()")),
        is_marked ? draft.here() : nullptr};
    return true;
}

bool ColumnTableReader::read_header(Draft& draft, std::string_view text) {
    if (!istarts_with(text, "size")) return false;
    const std::vector<Column> columns = columns_of(text);
    if (columns[0].name != "size") return false;
    // Rows under a header that is not known must not join the table above.
    if (!columns[0].unit.empty()) close(draft);
    if (!is_one_of(columns[0].unit, {"B", "Bytes"})) return false;

    OpenTable table{.number_columns = pairs_of(text)};
    table.has_pairs = !table.number_columns.empty();
    Column value{"bandwidth", title_.unit.empty() ? "GB/s" : title_.unit};
    for (const Column& column : std::span(columns).subspan(table.has_pairs ? columns.size() : 1)) {
        if (!table.number_columns.empty()) {
            if (column.unit.empty() && column.name != "repetitions") break;
            table.number_columns.push_back(column.name);
        } else if (!column.unit.empty()) {
            value = column;
            table.number_columns.push_back(column.name);
        } else if (column.name == "count") {
            table.has_count = true;
        } else {
            table.word_columns.push_back(column.name);
        }
    }
    if (table.number_columns.empty()) return false;
    const Title title = std::exchange(title_, {});
    table.curve = start_perftest_table(
        draft,
        {.test = title.test, .metric = value.name, .unit = value.unit, .evidence = title.evidence});
    table_ = std::move(table);
    return true;
}

void ColumnTableReader::add_row(Draft& draft, Point point,
                                const std::vector<std::string_view>& numbers) {
    const auto value = parse_number(numbers.front());
    if (!value) return draft.report_unreadable_row();
    if (!draft.accepts(table_->curve, *value)) return;
    point.value = *value;
    for (std::size_t i = 1; i < numbers.size(); ++i) {
        const std::string& name = table_->number_columns[i];
        if (name == "stddev") point.stddev = parse_spread(numbers[i]);
        if (name == "min" || name == "min_lat") point.min = parse_spread(numbers[i]);
        if (name == "max" || name == "max_lat") point.max = parse_spread(numbers[i]);
        if (name == "repetitions") point.repetitions = parse_count(numbers[i]).value_or(1);
    }
    draft.curve(table_->curve).points.push_back(std::move(point));

    constexpr std::size_t printed_decimals = 6;
    const bool is_short = numbers.size() == 1 && decimals_of(numbers[0]) < printed_decimals;
    ++(is_short ? table_->short_rows : table_->full_rows);
    table_->last_row_if_short = is_short ? draft.here() : nullptr;
}

/// Rows of one size are its repetitions.
void ColumnTableReader::add_pair_row(Draft& draft, std::int64_t size,
                                     const std::vector<std::string_view>& numbers) {
    constexpr std::int64_t largest_that_rounds_to_zero = 4096;
    constexpr std::size_t printed_decimals = 2;
    std::vector<Point>& points = draft.curve(table_->curve).points;
    if (decimals_of(numbers.back()) >= printed_decimals) {
        ++table_->full_rows;
    } else if (is_digit(numbers.back().front()) && table_->full_rows > 0) {
        return draft.report_cut_row();
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const double value = parse_number(numbers[i]).value_or(-1);
        if (value == 0 && size <= largest_that_rounds_to_zero) {
            draft.report({"rounded-to-zero", Severity::warning,
                          "With two decimals, the bandwidth of a small size is printed as 0.00.",
                          "Those values were left out."});
            continue;
        }
        if (!draft.accepts(table_->curve, value)) continue;
        const Labels labels{{"pair", table_->number_columns[i]}};
        const auto recent = std::span(points).last(std::min(points.size(), numbers.size()));
        const auto same = std::ranges::find_if(recent, [&](const Point& point) {
            return point.size == size && point.labels == labels;
        });
        if (same != recent.end()) {
            same->samples.push_back(value);
        } else {
            points.push_back({.size = size, .samples = {value}, .labels = labels});
        }
    }
}

void ColumnTableReader::expect_end_of_row() {
    if (table_) table_->row_was_split = true;
}

/// Whether the line is a part of a row that another rank's text split. After `40text`, the
/// rest of the row reads like a whole one: `96  None  0.5`.
bool ColumnTableReader::is_split_row(Draft& draft, std::string_view first_cell) {
    constexpr std::size_t longest_suffix = 3;  // As in `4KiB`, which is no other rank's text.
    if (const auto size = parse_size(first_cell)) {
        const std::vector<Point>& points = draft.curve(table_->curve).points;
        return std::exchange(table_->row_was_split, false) && !points.empty() &&
               *size < points.back().size;
    }
    const std::string_view rest = trim(first_cell, "0123456789");
    if (rest.size() <= longest_suffix || !is_letter(rest.front())) return false;
    expect_end_of_row();
    draft.report_cut_row();
    return true;
}

bool ColumnTableReader::read_row(Draft& draft, std::string_view text) {
    if (!table_ || !is_digit(text.front())) return false;
    const auto cells = words(text);
    if (is_split_row(draft, cells[0])) return true;
    const std::size_t lead = std::min<std::size_t>(table_->has_count ? 2 : 1, cells.size());
    const auto first_word_cell = cells.begin() + static_cast<std::ptrdiff_t>(lead);
    const auto first_number = std::find_if(first_word_cell, cells.end(), is_number_cell);
    const auto past_numbers = std::find_if_not(first_number, cells.end(), is_number_cell);
    const std::span<const std::string_view> word_cells(first_word_cell, first_number);
    const std::vector<std::string_view> numbers(first_number, past_numbers);

    const std::size_t word_columns = table_->word_columns.size();
    const std::string row_words = join(word_cells, " ");
    const bool like_last = !row_words.empty() && row_words == table_->last_words;
    const bool has_tail = past_numbers != cells.end();
    // Prose can start with a number too.
    const bool is_prose =
        word_cells.size() > word_columns + 1 || !is_digit(cells[lead - 1].front()) ||
        (has_tail && !like_last && !word_cells.empty() && decimals_of(numbers.front()) == 0);
    if (is_prose && !includes(word_cells, first_word(table_->last_words))) return false;

    const auto size = parse_size(cells[0]);
    const bool fits = size && parse_size(cells[lead - 1]) && !is_prose;
    if (fits && numbers.size() < table_->number_columns.size() && !has_tail &&
        (!numbers.empty() || word_cells.size() <= word_columns)) {
        draft.report_cut_row();
    } else if (!fits || numbers.size() != table_->number_columns.size() ||
               word_cells.empty() != (word_columns == 0)) {
        draft.report_unreadable_row();
    } else if (table_->has_pairs) {
        add_pair_row(draft, *size, numbers);
    } else {
        table_->last_words = row_words;
        const bool is_typed = includes(table_->word_columns, "type");
        Labels labels =
            subjob_labels(draft.curve(table_->curve).test, subjob_of(word_cells, word_columns));
        if (auto variant = is_typed ? labels.extract("variant") : Labels::node_type()) {
            labels["type"] = variant.mapped();
        }
        add_row(draft, {.size = *size, .labels = std::move(labels)}, numbers);
    }
    return true;
}

void ColumnTableReader::close(Draft& draft) {
    // A paste that ends inside a number leaves it with fewer decimals than every row above.
    if (table_ && table_->last_row_if_short && table_->short_rows == 1 && table_->full_rows > 0) {
        draft.curve(table_->curve).points.pop_back();
        draft.report_cut_row(table_->last_row_if_short);
    }
    table_.reset();
}

bool ColumnTableReader::read(Draft& draft, std::string_view text) {
    if (read_header(draft, text) || read_row(draft, text) || read_title(draft, text)) return true;
    if (!title_.evidence) title_ = {};
    return false;
}

}  // namespace shmemtune::results
