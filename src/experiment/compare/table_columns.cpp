#include "experiment/compare/table_columns.h"

#include <array>
#include <set>

#include "experiment/compare/table_cell.h"
#include "experiment/compare/table_groups.h"
#include "experiment/compare/table_headings.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::compare {
namespace {

using Role = Column::Role;

struct NamedRole {
    Role role;
    std::string_view headings;
    bool as_last_word = false;  ///< As in "old stddev".
};

constexpr std::array<NamedRole, 6> named_roles{{
    {Role::spread, "stddev stdev std sd sigma err error stderr sem +/- \xc2\xb1", true},
    {Role::derived, "min max min_lat max_lat p90 p95 p99 cv", true},
    {Role::messages, "messages msgs puts gets chunks"},
    {Role::chunk, "chunk chunk_size chunksize chunk_bytes"},
    {Role::label, "test scope type ctas blocks threads pes gpus nodes ranks"},
    {Role::counter,
     "# index id row run rep repeat repetition repetitions replicate trial round launch sample "
     "seed n count iterations iters date time_stamp timestamp note notes comment comments"},
}};

std::optional<Role> role_by_name(const std::string& name) {
    const std::string whole = lower(join(words(name.substr(0, name.find('(')), " "), "_"));
    const std::string folded = lower(name);
    const auto parts = words(folded, " _()[]%");
    if (parts.size() > 1 && parts.front() == "num") return Role::label;
    for (const auto& [role, headings, as_last_word] : named_roles) {
        const auto known = words(headings);
        if (includes(known, whole) ||
            (as_last_word && !parts.empty() && includes(known, parts.back())))
            return role;
    }
    return is_derived_heading(name) ? std::optional(Role::derived) : std::nullopt;
}

Role role_by_cells(const Grid& grid, std::size_t column) {
    bool has_figure = false;
    bool has_fraction = false;
    std::set<std::string_view> texts;
    for (const GridRow& row : grid.rows) {
        auto number = split_number(row.cells[column]);
        if (number && !read_digits(number->digits, '.') && !read_digits(number->digits, ','))
            number.reset();  // A release, as in 3.8.0.
        if (!number && !is_missing_cell(row.cells[column])) texts.insert(row.cells[column]);
        if (!number) continue;
        has_figure = true;
        has_fraction |= !parse_count(number->digits) || !number->suffix.empty();
        if (number->digits.starts_with('+') || is_one_of(number->suffix, {"%", "x", "\xc3\x97"}))
            return Role::derived;
    }
    const bool leads = column < grid.size_column && grid.size_column + 1 < grid.header.cells.size();
    const bool is_setting =
        leads && !has_fraction && !split_off_unit(grid.header.cells[column]).unit;
    if (has_figure) return is_setting ? Role::label : Role::variant;
    return texts.empty() ? Role::counter : Role::label;
}

/// "new/old" and "new - old", beside the columns "new" and "old".
bool combines_two(const Column& column, const std::vector<Column>& columns) {
    const auto is_a_name = [&](std::string_view text) {
        return std::ranges::count(columns, trim(text), &Column::name) > 0 && !trim(text).empty();
    };
    const std::string_view name = column.name;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if ((name[at] == '/' || name[at] == '-') && is_a_name(name.substr(0, at)) &&
            is_a_name(name.substr(at + 1)))
            return true;
    }
    return false;
}

/// A few whole numbers, each of which comes with most sizes, as a count of queue pairs does.
bool is_parameter(const Grid& grid, std::size_t column) {
    std::set<std::string_view> sizes;
    std::set<std::string_view> values;
    std::set<std::pair<std::string_view, std::string_view>> both;
    for (const GridRow& row : grid.rows) {
        if (!parse_count(row.cells[column])) return false;
        sizes.insert(row.cells[grid.size_column]);
        values.insert(row.cells[column]);
        both.emplace(row.cells[grid.size_column], row.cells[column]);
    }
    return sizes.size() > 1 && 4 * both.size() >= 3 * sizes.size() * values.size();
}

}  // namespace

std::vector<Column> columns_of(const Grid& grid, const std::vector<std::string>& picked) {
    std::vector<Column> columns;
    for (const std::string& heading : grid.header.cells) {
        const std::size_t index = columns.size();
        const auto [text, unit] = split_off_unit(heading);
        Column column{.name = text, .unit = unit};
        column.is_picked = std::ranges::any_of(picked, [&](const std::string& name) {
            return name_key(name) == name_key(heading) || name_key(name) == name_key(column.name);
        });
        if (index == grid.size_column) {
            column.role = Role::size;
        } else if (heading.empty() && index < grid.size_column) {
            column.role = Role::counter;
        } else if (!column.is_picked) {
            column.role = role_by_name(column.name).value_or(role_by_cells(grid, index));
        }
        if (column.name.empty())
            column.name = heading.empty() ? formatted("column {}", index + 1) : heading;
        columns.push_back(std::move(column));
    }
    for (Column& column : columns) {
        if (column.role == Role::variant && combines_two(column, columns))
            column.role = Role::derived;
    }
    const auto names = std::ranges::find_if(columns, [](const Column& column) {
        return is_one_of(column.name,
                         {"variant", "config", "configuration", "build", "version", "release"});
    });
    const bool has_names = names != columns.end() && names->role == Role::label;
    const auto variants = [&] { return std::ranges::count(columns, Role::variant, &Column::role); };
    for (std::size_t i = 0; i < columns.size(); ++i) {
        Column& column = columns[i];
        if (column.role == Role::variant && !column.unit && !column.is_picked &&
            variants() > (has_names ? 1 : 2) && is_parameter(grid, i))
            column.role = Role::label;
    }
    if (has_names && variants() == 1) names->role = Role::variant_name;
    join_columns(columns);
    return columns;
}

}  // namespace shmemtune::compare
