#include "evidence/snapshot/snapshot.h"

#include <span>

#include "evidence/readers/paste.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/line_reader.h"
#include "support/stored_json.h"

namespace shmemtune {
namespace {

using Json = ExactJson<std::map>;

constexpr std::string_view schema_family = "shmemtune/snapshot/";
constexpr std::string_view schema = "shmemtune/snapshot/1";

/// A title or a code fence may stand around it.
Json parse_json(std::string_view text, const std::string& name) {
    const std::size_t start = std::min(text.find('{'), text.size());
    const std::size_t fence = text.find("\n```", start);
    const std::string_view body =
        text.substr(start, fence == std::string_view::npos ? fence : fence - start);
    check_json_limits(body, name, 1 + std::ranges::count(text.substr(0, start), '\n'));
    try {
        return Json::parse(body);
    } catch (const Json::parse_error& error) {
        const std::string_view before = text.substr(0, start + error.byte - 1);
        throw InputError(name, 1 + std::ranges::count(before, '\n'),
                         "the snapshot is broken or cut short");
    }
}

/// Cleaning is the last resort, since it can take an escaped backslash for a colour code.
Json parse_pasted_json(std::string_view text, const std::string& name) {
    try {
        return parse_json(text, name);
    } catch (const InputError&) {
        return parse_json(without_terminal_codes(text), name);
    }
}

void check_size(std::size_t bytes) {
    if (bytes <= max_input_bytes) return;
    throw UserError(
        formatted("the snapshot would be over the limit of {} MiB, so nothing could read it; save "
                  "fewer inputs, or many nodes to a folder with --save FOLDER/",
                  max_input_bytes >> 20));
}

/// Takes the rest of a JSON string. False for one with more than ASCII and the commonest escapes.
bool take_plain_string(std::string_view& text, std::string& content) {
    while (true) {
        const auto end = std::ranges::find_if(
            text, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; });
        const auto length = static_cast<std::size_t>(end - text.begin());
        content.append(text.substr(0, length));
        text.remove_prefix(length);
        if (text.starts_with('"')) break;
        if (!text.starts_with("\\t") && !text.starts_with("\\\"")) return false;
        content += text[1] == 't' ? '\t' : '"';
        text.remove_prefix(2);
    }
    text.remove_prefix(1);
    return true;
}

/// Takes the items of a list, if they are laid out as `write_snapshot` does it.
std::optional<std::string> take_plain_lines(std::string_view& text) {
    std::string_view rest = text;
    std::string lines;
    for (std::string_view lead = "\n    \""; rest.starts_with(lead); lead = ",\n    \"") {
        if (lead.front() == ',') lines += '\n';
        rest.remove_prefix(lead.size());
        if (!take_plain_string(rest, lines)) return std::nullopt;
    }
    if (!rest.starts_with("\n   ]")) return std::nullopt;
    text = rest;
    return lines;
}

/// The texts are nearly all of a snapshot, and the JSON parser would take as long over them as
/// the readers do. So those that are plain are lifted out first, and a number stands for each.
struct Lifted {
    explicit Lifted(std::string_view text) {
        constexpr std::string_view opening = "\n   \"lines\": [";
        for (std::size_t at = 0; (at = text.find(opening)) != std::string_view::npos;) {
            frame += text.substr(0, at + opening.size());
            text.remove_prefix(at + opening.size());
            if (auto lines = take_plain_lines(text)) {
                frame += std::to_string(texts.size());
                texts.push_back(std::move(*lines));
            }
        }
        frame += text;
    }

    std::string frame;
    std::vector<std::string> texts;
};

Capture read_capture(const Json& entry, std::span<std::string> lifted, const std::string& name) {
    const auto kind = parse_name<Capture::Kind>(entry.at("kind").get<std::string>());
    if (!kind) throw InputError(name, 0, "the snapshot holds a text of an unknown kind");
    const Json& lines = entry.at("lines");
    const bool is_lifted = lines.is_array() && lines.size() == 1 && lines[0].is_number_unsigned() &&
                           lines[0] < lifted.size();
    return {entry.at("source").get<std::string>(),
            is_lifted ? std::move(lifted[lines[0]])
                      : join(lines.get<std::vector<std::string_view>>(), "\n"),
            *kind, entry.value("status", 0), entry.value("host", "")};
}

/// A fault is looked for again in the whole text, so that its line is the file's.
Json parse_frame(const Lifted& lifted, std::string_view whole, const std::string& name) {
    try {
        return parse_json(lifted.frame, name);
    } catch (const InputError&) {
        return parse_pasted_json(whole, name);
    }
}

}  // namespace

std::string write_snapshot(const Captures& captures) {
    StoredJson entries = StoredJson::array();
    std::size_t least_bytes = 0;
    for (const Capture& capture : captures) {
        // Checked as it grows, since a short line costs far more in memory than in the file.
        constexpr std::size_t bytes_around_line = 7;
        least_bytes +=
            capture.text.size() + bytes_around_line * std::ranges::count(capture.text, '\n');
        check_size(least_bytes);
        StoredJson& entry = entries.emplace_back(
            StoredJson{{"source", capture.source}, {"kind", name_of(capture.kind)}});
        if (!capture.host.empty()) entry["host"] = capture.host;
        if (capture.kind == Capture::Kind::command) entry["status"] = capture.status;
        auto lines = split(capture.text, '\n');
        if (lines.back().empty()) lines.pop_back();
        entry["lines"] = lines;
    }
    const StoredJson snapshot{{"schema", schema}, {"captures", std::move(entries)}};
    std::string text =
        printable_json(snapshot.dump(1, ' ', false, StoredJson::error_handler_t::replace) + "\n");
    check_size(text.size());
    return text;
}

bool looks_like_json(const std::vector<std::string>& first_lines) {
    const auto is_text = [](const std::string& line) { return !trim(line, " \t`").empty(); };
    bool at_top = true;
    for (const std::string& line : first_lines) {
        const std::string_view text = trim(line);
        if (contains(text, "\"shmemtune/")) return true;
        // A log can start with a line of JSON, or be made of them.
        const bool is_one_of_many =
            text.ends_with('}') && std::ranges::count_if(first_lines, is_text) > 1;
        if (at_top && !is_one_of_many && (text == "{" || text.starts_with("{\""))) return true;
        at_top &= text.empty() || text.starts_with("```");
    }
    return false;
}

std::optional<Captures> parse_snapshot(std::string_view text, const std::string& name) {
    if (!contains(text, "\"" + std::string(schema_family))) return std::nullopt;
    try {
        Lifted lifted(text);
        const Json snapshot = parse_frame(lifted, text, name);
        const std::string found = snapshot.value("schema", "");
        if (!found.starts_with(schema_family)) return std::nullopt;
        if (found != schema) {
            throw InputError(name, 0, formatted("is a {}, which needs a newer shmemtune", found));
        }
        Captures captures;
        for (const Json& entry : snapshot.at("captures"))
            captures.push_back(read_capture(entry, lifted.texts, name));
        return captures;
    } catch (const Json::exception& error) {
        throw InputError(
            name, 0,
            formatted("the snapshot is broken: {}", text_after(error.what(), "] ").value_or("")));
    }
}

}  // namespace shmemtune
