#include "support/diff.h"

#include <optional>
#include <vector>

#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using Lines = std::vector<std::string_view>;

constexpr std::size_t context_lines = 3;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

/// Each with its end.
Lines lines_with_ends(std::string_view text) {
    Lines lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

std::string_view without_end(std::string_view line) {
    if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
    return line;
}

Lines bare_lines(std::string_view text) {
    Lines lines = lines_with_ends(text);
    for (std::string_view& line : lines) line = without_end(line);
    return lines;
}

/// For each line of either text in turn: ' ' if both have it, else '-' or '+'. This is Myers's
/// algorithm, which is quick for few changes. Debian's dtl does not compile under Clang 19.
std::string edit_script(const Lines& before, const Lines& after) {
    const auto match_from = [&](std::size_t old_at, std::size_t new_at) {
        while (old_at < before.size() && new_at < after.size() && before[old_at] == after[new_at])
            ++old_at, ++new_at;
        return old_at;
    };
    // furthest[n][removed]: how far into `before` one gets with n changes, so many of them
    // removals.
    std::vector<std::vector<std::size_t>> furthest{{match_from(0, 0)}};
    const auto ends_by_adding = [&](std::size_t changes, std::size_t removed) {
        const std::vector<std::size_t>& last = furthest[changes - 1];
        return removed == 0 || (removed < changes && last[removed] > last[removed - 1]);
    };
    const auto start_of = [&](std::size_t changes, std::size_t removed) {
        const std::vector<std::size_t>& last = furthest[changes - 1];
        return ends_by_adding(changes, removed) ? last[removed] : last[removed - 1] + 1;
    };
    const auto removals_at_end = [&]() -> std::optional<std::size_t> {
        const std::size_t changes = furthest.size() - 1;
        for (std::size_t removed = 0; removed <= changes; ++removed) {
            if (furthest.back()[removed] == before.size() &&
                before.size() + changes == after.size() + 2 * removed)
                return removed;
        }
        return std::nullopt;
    };
    while (!removals_at_end()) {
        const std::size_t changes = furthest.size();
        std::vector<std::size_t> row;
        for (std::size_t removed = 0; removed <= changes; ++removed) {
            const std::size_t old_at = start_of(changes, removed);
            row.push_back(match_from(old_at, old_at + changes - 2 * removed));
        }
        furthest.push_back(std::move(row));
    }

    std::string backwards;
    std::size_t removed = *removals_at_end();
    for (std::size_t changes = furthest.size() - 1; changes > 0; --changes) {
        backwards.append(furthest[changes][removed] - start_of(changes, removed), ' ');
        backwards += ends_by_adding(changes, removed) ? '+' : '-';
        removed -= backwards.back() == '-' ? 1 : 0;
    }
    backwards.append(furthest[0][0], ' ');
    return {backwards.rbegin(), backwards.rend()};
}

/// As git writes it: a tab ends a name that has a blank in it, and an odd one is a string of C.
std::string name_in_diff(char side, std::string_view path) {
    if (printable(path) == path && path.find_first_of("\n\"\\") == std::string_view::npos)
        return formatted("{}/{}{}", side, path, contains(path, " ") ? "\t" : "");
    std::string escaped;
    for (const char c : path) {
        const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
        escaped +=
            is_plain ? std::string(1, c) : formatted("\\{:03o}", static_cast<unsigned char>(c));
    }
    return formatted("\"{}/{}\"", side, escaped);
}

}  // namespace

std::string unified_diff(std::string_view path, std::string_view before, std::string_view after) {
    const Lines old_lines = lines_with_ends(before);
    const Lines new_lines = lines_with_ends(after);
    const std::string script = edit_script(old_lines, new_lines);
    const auto count = [&](std::size_t end, char absent) {
        return end - std::ranges::count(script.substr(0, end), absent);
    };
    std::string hunks;
    for (std::size_t change = script.find_first_not_of(' '); change != std::string::npos;) {
        const std::size_t first = change - std::min(change, context_lines);
        std::size_t last = change;
        while ((change = script.find_first_not_of(' ', last + 1)) <= last + 2 * context_lines + 1)
            last = change;
        const std::size_t end = std::min(last + context_lines + 1, script.size());
        std::size_t old_at = count(first, '+');
        std::size_t new_at = count(first, '-');
        hunks += formatted("@@ -{},{} +{},{} @@\n", old_at + 1, count(end, '+') - old_at,
                           new_at + 1, count(end, '-') - new_at);
        for (const char sign : script.substr(first, end - first)) {
            const std::string_view line = sign == '+' ? new_lines[new_at] : old_lines[old_at];
            old_at += sign != '+' ? 1 : 0;
            new_at += sign != '-' ? 1 : 0;
            hunks.append(1, sign).append(line);
            if (!line.ends_with('\n')) hunks += "\n\\ No newline at end of file\n";
        }
    }
    if (hunks.empty()) return "";
    return formatted("--- {}\n+++ {}\n{}", name_in_diff('a', path), name_in_diff('b', path), hunks);
}

std::string with_line_ends_of(std::string_view original, std::string_view edited) {
    std::string text(original.starts_with(byte_order_mark) ? byte_order_mark : "");
    original.remove_prefix(text.size());
    const Lines old_lines = lines_with_ends(original);
    const Lines new_lines = bare_lines(edited);
    std::string_view end = !old_lines.empty() && old_lines[0].ends_with("\r\n") ? "\r\n" : "\n";
    std::size_t old_at = 0;
    std::size_t new_at = 0;
    for (const char sign : edit_script(bare_lines(original), new_lines)) {
        if (sign != '+' && old_lines[old_at++].ends_with('\n'))
            end = old_lines[old_at - 1].ends_with("\r\n") ? "\r\n" : "\n";
        if (sign != '-') text.append(new_lines[new_at++]).append(end);
    }
    if (!original.ends_with('\n') && text.ends_with(end)) text.resize(text.size() - end.size());
    return text;
}

std::size_t line_before_edit(std::string_view before, std::string_view after, std::size_t line) {
    std::size_t old_line = 0;
    for (const char sign : edit_script(bare_lines(before), bare_lines(after))) {
        if (line == 0) break;
        old_line += sign != '+' ? 1 : 0;
        line -= sign != '-' ? 1 : 0;
    }
    return old_line;
}

}  // namespace shmemtune
