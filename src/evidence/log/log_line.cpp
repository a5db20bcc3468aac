#include "evidence/log/log_line.h"

#include "evidence/log/launcher_prefix.h"
#include "support/text.h"

namespace shmemtune {
namespace {

bool read_debug_line(LogLine& line, std::string_view marker, LogLine::Kind kind) {
    const std::string_view text = line.text;
    const std::size_t at = text.find(marker);
    if (at == std::string_view::npos) return false;
    line.kind = kind;
    line.message = trim(text.substr(at + marker.size()));
    for (const std::string_view word : words(text.substr(0, at))) {
        const auto parts = split(word, ':');
        if (parts.size() != 3 || !parse_count(parts[1]) || !parse_count(parts[2])) continue;
        line.host = parts[0];
        line.pid = parse_count(parts[1]);
    }
    return true;
}

/// The length of `file` in `file:12:`, `file:function:12:` or `file 12`; 0 if it is no source.
std::size_t source_path_length(std::string_view word) {
    const std::string_view path = word.substr(0, word.find(':'));
    for (const std::string_view ending : {".cpp", ".cu", ".c", ".cc", ".h", ".hpp", ".cuh"}) {
        if (path.ends_with(ending)) return path.size();
    }
    return 0;
}

void read_located_line(LogLine& line) {
    const std::string_view text = line.text;
    for (const std::string_view word : words(text)) {
        const std::size_t length = source_path_length(word);
        if (length == 0) continue;
        std::string_view rest = trim(text.substr(word.data() - text.data() + word.size()));
        if (length == word.size()) {
            if (!parse_count(first_word(rest))) continue;
            rest = trim(rest.substr(first_word(rest).size()));
        }
        const bool has_status = rest.starts_with("non-zero status:") ||
                                rest.starts_with("error status:") || rest.starts_with("NULL value");
        line.kind = has_status ? LogLine::Kind::status : LogLine::Kind::located;
        line.file = trim(word.substr(0, length), "[");
        line.message = rest;
        return;
    }
}

}  // namespace

LogLine parse_log_line(std::string_view raw) {
    UnprefixedLine plain = without_prefixes(raw);
    if (plain.is_command) return {};
    LogLine line{.source = std::move(plain.source), .message = plain.text, .text = plain.text};
    if (read_debug_line(line, "NVSHMEM INFO ", LogLine::Kind::info) ||
        read_debug_line(line, "NVSHMEM WARN ", LogLine::Kind::warning)) {
        return line;
    }
    if (line.text.starts_with("WARN: ")) {
        line.kind = LogLine::Kind::warning;
        line.message = *text_after(line.text, "WARN: ");
        return line;
    }
    read_located_line(line);
    return line;
}

}  // namespace shmemtune
