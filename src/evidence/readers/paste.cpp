#include "evidence/readers/paste.h"

#include <array>
#include <set>
#include <utility>

#include "support/text.h"

namespace shmemtune {
namespace {

/// The length of the escape sequence at the start. Pastes spell ESC in many ways, or lose it.
std::size_t escape_length(std::string_view text) {
    if (text.starts_with("\033]")) {  // A window's title.
        const std::size_t end = std::min(text.find_first_of("\a\033\n", 2), text.size());
        return end + (text.substr(end).starts_with('\a') ? 1 : 0);
    }
    if (text.starts_with("\033\\")) return 2;
    if (text.starts_with("\033(B")) return 3;
    for (const std::string_view start : {"\033[", "^[[", "\\033[", "\\x1b[", "\\e[", "\\u001b[",
                                         "\xef\xbf\xbd[", "\xe2\x90\x9b[", "["}) {
        if (!text.starts_with(start)) continue;
        const std::string_view head = text.substr(0, 32);
        const std::size_t end = head.find_first_not_of("0123456789;?", start.size());
        if (end == std::string_view::npos || !is_letter(text[end])) return 0;
        const bool sure = start != "[" || (text[end] == 'm' && end > 1);
        return sure ? end + 1 : 0;
    }
    return 0;
}

/// How far the text goes before anything that may be a code.
std::size_t plain_length(std::string_view text) {
    static constexpr auto is_plain = [] {
        std::array<std::uint8_t, 256> table{};
        for (char c = ' '; c < 0x7f; ++c)
            table.at(c) = c != '[' && c != '^' && c != '\\' && c != '&' ? 1 : 0;
        table['\t'] = 1;
        return table;
    }();
    const auto plain_at = [&](std::size_t at) -> int {
        return is_plain[static_cast<unsigned char>(text[at])];
    };
    for (std::size_t at = 0; at < text.size(); ++at) {
        // Four at a time, with no branch for each, is twice as fast.
        while (at + 4 < text.size() &&
               (plain_at(at) & plain_at(at + 1) & plain_at(at + 2) & plain_at(at + 3)) != 0)
            at += 4;
        if (plain_at(at) != 0) continue;
        if (text[at] != '[') return at;
        std::size_t end = at + 1;
        while (end < text.size() && (is_digit(text[end]) || text[end] == ';')) ++end;
        if (end < text.size() && text[end] == 'm') return at;
    }
    return text.size();
}

bool is_number(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view take(std::string_view& line, std::size_t length) {
    return std::exchange(line, line.substr(length)).substr(0, length);
}

/// "2026-01-31T10:00:00.1Z", as container logs print it.
bool is_timestamp(std::string_view word) {
    return word.size() >= 19 && is_number(word.substr(0, 4)) && word[4] == '-' && word[10] == 'T';
}

bool is_rank_tag(std::string_view tag) {
    for (const std::string_view name : {"rank", "default"}) {
        if (istarts_with(tag, name)) tag = trim(tag.substr(name.size()));
    }
    return std::ranges::all_of(split(tag, ','), is_number);
}

bool has_digit(std::string_view text) {
    return std::ranges::any_of(text, is_digit);
}

std::string_view take_name_prefix(std::string_view& line) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    if (word.size() < 2 || !word.ends_with(':')) return "";
    const std::string_view host = word.substr(0, word.size() - 1);
    const auto in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '.'; };
    if (!std::ranges::all_of(host, in_name) || is_number(host)) return "";
    // A collector repeats the first three as keys, and the rest sign their error messages.
    if (is_one_of(host, {"plugin", "module", "partial", "clush", "srun", "ssh", "bash", "warning",
                         "warn", "error"}))
        return "";
    line.remove_prefix(word.size());
    return host;
}

}  // namespace

void remove_terminal_codes(std::string& line) {
    constexpr auto replacements = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"\xc2\xa0", " "},
        {"\xe2\x80\xaf", " "},
        {"\xe2\x80\x82", " "},
        {"\xe2\x80\x83", " "},
        {"\xe3\x80\x80", " "},
        {"&nbsp;", " "},
        {"\xe2\x80\x8b", ""},
        {"\xef\xbb\xbf", ""},
        {std::string_view("\0", 1), ""},
        {"\x1a", ""},
        {"\f", ""},
    });
    // Nothing grows, so the line is rewritten in place.
    char* end = line.data();
    const auto keep = [&](std::string_view text) {
        if (text.data() != end) std::char_traits<char>::move(end, text.data(), text.size());
        end += text.size();
    };
    for (std::string_view rest = line; keep(take(rest, plain_length(rest))), !rest.empty();) {
        if (const std::size_t length = escape_length(rest)) {
            rest.remove_prefix(length);
            continue;
        }
        const auto found = std::ranges::find_if(
            replacements, [&](const auto& entry) { return rest.starts_with(entry.first); });
        if (found == replacements.end()) {
            keep(take(rest, 1));
        } else {
            rest.remove_prefix(found->first.size());
            keep(found->second);
        }
    }
    line.resize(static_cast<std::size_t>(end - line.data()));
}

std::string without_terminal_codes(std::string_view line) {
    std::string clean(line);
    remove_terminal_codes(clean);
    return clean;
}

HostPrefixes find_host_prefixes(const std::vector<std::string>& lines) {
    std::set<std::string_view> hosts;
    std::size_t prefixed = 0;
    std::size_t plain = 0;
    for (std::string_view line : lines) {
        if (trim(line).empty() || line.starts_with("```") || is_fan_out_message(line) ||
            take_prompt(line))
            continue;
        const std::string_view host = take_name_prefix(line);
        ++(host.empty() ? plain : prefixed);
        if (!host.empty()) hosts.insert(host);
    }
    if (prefixed == 0 || prefixed < 4 * plain) return HostPrefixes::none;
    if (std::ranges::all_of(hosts, has_digit)) return HostPrefixes::numbered;
    // A file of `key: value` lines has as many keys as lines.
    return prefixed >= 2 * hosts.size() ? HostPrefixes::any : HostPrefixes::none;
}

std::string_view take_host_prefix(std::string_view& line, HostPrefixes kind) {
    std::string_view rest = line;
    const std::string_view host = kind == HostPrefixes::none ? "" : take_name_prefix(rest);
    if (host.empty() || (kind == HostPrefixes::numbered && !has_digit(host))) return "";
    line = rest;
    return host;
}

bool runs_on_many_hosts(std::string_view line) {
    return take_prompt(line) && is_one_of(first_word(line), {"pdsh", "clush"});
}

std::string_view take_rank_prefix(std::string_view& line) {
    if (is_timestamp(first_word(line))) line = trim(line).substr(first_word(line).size());
    const std::string_view text = line.substr(std::min(line.find_first_not_of(' '), line.size()));
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    std::size_t length = 0;
    if (word.ends_with(':') && is_number(word.substr(0, word.size() - 1))) {
        length = word.size();  // srun --label
    } else if (const std::size_t end = text.find(']'); text.starts_with('[') &&
                                                       end != std::string_view::npos &&
                                                       is_rank_tag(text.substr(1, end - 1))) {
        length = end + 1;  // Open MPI, Hydra, torchrun
        for (const std::string_view tail : {"<stdout>", "<stderr>", ":"}) {
            if (text.substr(length).starts_with(tail)) length += tail.size();
        }
    } else if (text.starts_with('(') && contains(text.substr(0, text.find(')')), " pid=")) {
        length = text.find(')') + 1;  // Ray, vLLM
    }
    if (length == 0) return "";
    line = text;
    return take(line, length);
}

bool take_prompt(std::string_view& line) {
    std::string_view text = trim(line);
    if (text.starts_with('(') && first_word(text).ends_with(')')) {
        text = trim(text.substr(first_word(text).size()));  // A Python environment's name.
    }
    if (text.starts_with("\xe2\x9d\xaf")) {
        line = trim(text.substr(3));
        return true;
    }
    const std::size_t mark = text.find_first_of("$#%>");
    if (mark == std::string_view::npos || (mark + 1 < text.size() && text[mark + 1] != ' '))
        return false;
    const std::string_view lead = text.substr(0, mark);
    const bool bare = lead.empty() && (text[mark] == '$' || text[mark] == '%');
    const bool shows_place = !lead.empty() && !contains(lead, "=") && words(lead).size() <= 2 &&
                             (contains(first_word(lead), "@") || lead.starts_with('~') ||
                              lead.starts_with("bash-") || lead.starts_with("sh-"));
    if (!bare && !shows_place) return false;
    line = trim(text.substr(mark + 1));
    return true;
}

std::string without_markdown(std::string_view line) {
    line = trim(line);
    while (line.starts_with('>')) line = trim(line.substr(1));
    if (line.starts_with("```")) line = words(line).size() > 1 ? trim(line, "`") : "";
    line = trim(line.ends_with("```") ? line.substr(0, line.size() - 3) : line);
    // One backquote can open a paste of many lines, and another close it.
    const auto backquotes = std::ranges::count(line, '`');
    if (backquotes == 1 || (backquotes == 2 && line.starts_with('`') && line.ends_with('`')))
        line = trim(line, "` \t");
    if (line.starts_with("**")) line = trim(line, "* \t");
    const bool is_row = line.starts_with('|') ||
                        (istarts_with(line, "GPU") && contains(line, "|")) ||
                        std::ranges::count(line, '|') > 4;
    if (!is_row) return std::string(line);
    if (trim(line, "|-:=+ \t").empty()) return "";
    std::vector<std::string> cells;
    for (const std::string_view cell : split(trim(line, "|"), '|')) {
        cells.push_back(join(words(trim(cell, " \t*`"), "\\"), ""));
    }
    return std::string(trim(join(cells, "\t")));
}

}  // namespace shmemtune
