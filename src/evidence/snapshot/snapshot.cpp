#include "evidence/snapshot/snapshot.h"

#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view schema_family = "shmemtune/snapshot/";
constexpr std::string_view schema = "shmemtune/snapshot/1";
constexpr int deepest_nesting = 16;

Json parse_json(std::string_view text, const std::string& name) {
    // A title or a code fence may stand around it.
    const std::size_t start = std::min(text.find('{'), text.size());
    const std::size_t fence = text.find("\n```", start);
    const std::string_view body =
        text.substr(start, fence == std::string_view::npos ? fence : fence - start);
    const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        if (depth <= deepest_nesting) return true;
        throw InputError(
            name, 0,
            formatted("is nested deeper than {} levels, which is the limit", deepest_nesting));
    };
    try {
        return Json::parse(body, limit_depth);
    } catch (const Json::parse_error& error) {
        const std::string_view before = text.substr(0, start + error.byte - 1);
        throw InputError(name, 1 + std::ranges::count(before, '\n'),
                         "the snapshot is broken or cut short");
    }
}

Capture read_capture(const Json& entry, const std::string& name) {
    const auto kind = parse_name<Capture::Kind>(entry.at("kind").get<std::string>());
    if (!kind) throw InputError(name, 0, "the snapshot holds a text of an unknown kind");
    return {entry.at("source").get<std::string>(),
            join(entry.at("lines").get<std::vector<std::string>>(), "\n"), *kind,
            entry.value("status", 0), entry.value("host", "")};
}

}  // namespace

std::string write_snapshot(const Captures& captures) {
    Json entries = Json::array();
    for (const Capture& capture : captures) {
        Json& entry =
            entries.emplace_back(Json{{"source", capture.source}, {"kind", name_of(capture.kind)}});
        if (!capture.host.empty()) entry["host"] = capture.host;
        if (capture.kind == Capture::Kind::command) entry["status"] = capture.status;
        auto lines = split(capture.text, '\n');
        if (lines.back().empty()) lines.pop_back();
        entry["lines"] = lines;
    }
    const Json snapshot{{"schema", schema}, {"captures", std::move(entries)}};
    return snapshot.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

bool looks_like_json(const std::vector<std::string>& first_lines) {
    bool at_top = true;
    for (const std::string& line : first_lines) {
        const std::string_view text = trim(line);
        if (contains(text, "\"shmemtune/")) return true;
        if (at_top && (text == "{" || text.starts_with("{\""))) return true;
        at_top &= text.empty() || text.starts_with("```");
    }
    return false;
}

std::optional<Captures> parse_snapshot(std::string_view text, const std::string& name) {
    if (!contains(text, schema_family)) return std::nullopt;
    try {
        const Json snapshot = parse_json(text, name);
        const std::string found = snapshot.value("schema", "");
        if (!found.starts_with(schema_family)) return std::nullopt;
        if (found != schema) {
            throw InputError(name, 0, formatted("is a {}, which needs a newer shmemtune", found));
        }
        Captures captures;
        for (const Json& entry : snapshot.at("captures"))
            captures.push_back(read_capture(entry, name));
        return captures;
    } catch (const Json::exception& error) {
        throw InputError(
            name, 0,
            formatted("the snapshot is broken: {}", text_after(error.what(), "] ").value_or("")));
    }
}

}  // namespace shmemtune
