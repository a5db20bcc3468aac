#include "evidence/log/launcher_prefix.h"

#include "evidence/readers/paste.h"
#include "support/text.h"

namespace shmemtune {
namespace {

/// "15:35:48.149", "2026-01-31 15:35:48,149" or either in brackets.
void drop_time_stamp(std::string_view& text) {
    const bool bracketed = text.starts_with('[');
    const std::size_t clock = text.substr(0, 16).find(':');
    if (clock == std::string_view::npos || clock < 2 || text.size() < clock + 6 ||
        text[clock + 3] != ':')
        return;
    const std::string_view stamp = text.substr(0, clock + 6).substr(bracketed ? 1 : 0);
    if (stamp.find_first_not_of("0123456789-/:T ") != std::string_view::npos) return;
    const std::size_t end = text.find_first_of(bracketed ? "]" : " \t", clock);
    text = end == std::string_view::npos ? "" : trim(text.substr(end + 1));
}

/// Open MPI 5 can name the job, the host and the process in its tag.
std::string_view take_stream_tag(std::string_view& text) {
    if (!text.starts_with('[')) return "";
    const std::string_view word = first_word(text);
    const std::size_t end = std::min(word.find("]<stdout>:"), word.find("]<stderr>:"));
    if (end == std::string_view::npos) return "";
    text.remove_prefix(end + std::string_view("]<stdout>:").size());
    return word.substr(0, end + 1);
}

/// Programs start their own lines with `word:` too. Hosts of a cluster have a number.
std::string_view take_numbered_host(std::string_view& text) {
    const std::string_view word = first_word(text);
    // `40mype:` is the start of a row, with another rank's line after it.
    if (!word.ends_with(':') || (is_digit(word.front()) && !contains(word, "."))) return "";
    // The loader starts its complaints with a library's name.
    if (contains(word, ".so.")) return "";
    return take_host_prefix(text, HostPrefixes::numbered);
}

}  // namespace

bool take_prefixes(std::string_view& text, std::string& source) {
    constexpr int most_layers = 4;
    text = trim(text);
    for (int layer = 0; layer < most_layers; ++layer) {
        const std::size_t length = text.size();
        while (text.starts_with('>')) text = trim(text.substr(1));
        drop_time_stamp(text);
        for (const auto take : {take_stream_tag, take_rank_prefix, take_numbered_host}) {
            source += take(text);
            text = trim(text);
        }
        if (text.size() == length) break;
    }
    return take_prompt(text);
}

UnprefixedLine without_prefixes(std::string_view line) {
    const std::string clean = without_terminal_codes(line);
    std::string_view text = clean;
    UnprefixedLine result;
    result.is_command = take_prefixes(text, result.source);
    result.text = text;
    return result;
}

RepeatedLine split_repeat_mark(std::string_view line) {
    constexpr std::string_view open = "[repeated";
    const std::size_t at = line.find(open);
    if (at == std::string_view::npos) return {trim(line)};
    const std::string_view mark = line.substr(at + open.size());
    const auto count = parse_count(trim(mark.substr(0, mark.find("x across cluster"))));
    return {trim(line.substr(0, at)), static_cast<std::size_t>(count.value_or(1))};
}

}  // namespace shmemtune
