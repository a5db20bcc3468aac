#include "experiment/tma/instrument.h"

#include <set>

#include "source/raw_text.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/whole_name.h"

namespace shmemtune {
namespace {

constexpr auto npos = std::string_view::npos;

/// The text with blanks for its comments and strings.
std::string code_only(std::string_view text) {
    std::string code;
    for (const char c : text) code += c == '\n' ? c : ' ';
    for (const std::string_view piece : code_pieces(text)) {
        if (piece[0] != '"' && piece[0] != '\'')
            std::ranges::copy(piece, code.begin() + (piece.data() - text.data()));
    }
    return code;
}

std::size_t next_token(std::string_view code, std::size_t at) {
    return std::min(code.find_first_not_of(" \t\r\n\\", at), code.size());
}

/// The token after the brackets, if they open at `at`; else `at`.
std::size_t past_brackets(std::string_view code, std::size_t at, char open, char close) {
    if (at == code.size() || code[at] != open) return at;
    for (int depth = 0; at < code.size() && code[at] != ';'; ++at) {
        depth += code[at] == open ? 1 : code[at] == close ? -1 : 0;
        if (depth == 0) return next_token(code, at + 1);
    }
    return code.size();
}

/// Just inside the opening brace of each definition of the function.
std::vector<std::size_t> body_offsets(std::string_view code, std::string_view name) {
    std::vector<std::size_t> bodies;
    for (const std::size_t at : offsets_of_name(code, name)) {
        const std::size_t list = past_brackets(code, next_token(code, at + name.size()), '<', '>');
        std::size_t after = past_brackets(code, list, '(', ')');
        if (after == list) continue;
        if (code.substr(after).starts_with("noexcept")) after = next_token(code, after + 8);
        if (code.substr(after).starts_with('{')) bodies.push_back(after + 1);
    }
    return bodies;
}

std::vector<std::size_t> lines_naming(std::string_view code, std::string_view name) {
    std::vector<std::size_t> lines;
    for (const std::size_t at : offsets_of_name(code, name))
        lines.push_back(1 + std::ranges::count(code.substr(0, at), '\n'));
    return lines;
}

/// A patch moves calls but keeps their order, so the n-th use of a name stays the n-th. The name
/// is the function's, or that of the macro at the call's place.
std::size_t line_after_patch(std::string_view before, std::string_view after,
                             const VerifyTransfer& transfer) {
    const SourcePlace& place = transfer.place;
    const auto lines = split(before, '\n');
    if (place.line == 0 || place.line > lines.size()) return place.line;
    std::string_view name = transfer.api.name;
    if (const std::string_view line = lines[place.line - 1];
        place.in_macro && place.column > 0 && place.column <= line.size()) {
        const std::string_view rest = line.substr(place.column - 1);
        const auto end = std::ranges::find_if_not(rest, is_name_character);
        if (end != rest.begin()) name = {rest.begin(), end};
    }
    const auto old_lines = lines_naming(before, name);
    const auto new_lines = lines_naming(after, name);
    const std::size_t index = std::ranges::lower_bound(old_lines, place.line) - old_lines.begin();
    return index < old_lines.size() && old_lines.size() == new_lines.size() ? new_lines[index]
                                                                            : place.line;
}

/// nvshmemx_put and its like, which name neither a type nor a width.
bool is_route_template(const ApiFunction& api) {
    return is_one_of(api.name, {"nvshmemx_put", "nvshmemx_put_nbi", "nvshmemx_put_signal",
                                "nvshmemx_put_signal_nbi", "nvshmemx_get", "nvshmemx_get_nbi"});
}

std::string wrapper_of(const ApiFunction& api, std::size_t number) {
    const bool gets = api.operation == ApiOperation::get;
    const std::string watched =
        formatted("shmemtune_probe::watched_{}<shmemtune_probe::site_at({}, __FILE__, __LINE__)>",
                  api.name, number);
    if (is_route_template(api)) {
        return formatted(
            "namespace shmemtune_probe {{ SHMEMTUNE_PROBE_WRAP_ROUTE({0}, {1}, {2}) }}\n"
            "#define {0} {3}::template call\n",
            api.name, gets, api.operation == ApiOperation::put_signal ? 6 : 3, watched);
    }
    return formatted(
        "namespace shmemtune_probe {{ SHMEMTUNE_PROBE_WRAP({0}, {1}, {2}, {3}, {4}) }}\n"
        "#define {0}(...) {5}(__VA_ARGS__)\n",
        api.name, gets, api.scope == Scope::block, api.element_bytes, *api.peer, watched);
}

std::string c_string(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) literal += formatted("\\{:03o}", static_cast<unsigned char>(c));
    return literal + "\"";
}

std::string probe_text(const VerifySubject& subject, std::string_view code) {
    const std::string original_code = code_only(subject.original);
    std::vector<std::string> functions;
    std::string sites;
    std::string wrappers;
    bool uses_routes = contains(code, "NVSHMEMX_ENABLE_TRANSPORT_POLICY");
    for (const VerifyTransfer& site : probed_sites(subject)) {
        const std::size_t number = std::ranges::find(functions, site.api.name) - functions.begin();
        if (number == functions.size()) {
            functions.push_back(site.api.name);
            if (can_be_wrapped(site.api)) wrappers += wrapper_of(site.api, number);
        }
        const std::string_view file = base_name(site.place.file);
        sites +=
            formatted("{{{}, {}, {}}}, ", number, c_string(file),
                      file == base_name(subject.path) ? line_after_patch(original_code, code, site)
                                                      : site.place.line);
        uses_routes |= is_route_template(site.api);
    }
    // The probe includes NVSHMEM before the file can ask for the routes.
    const auto routes = [&](std::string_view directive) {
        return uses_routes ? formatted("#{} NVSHMEMX_ENABLE_TRANSPORT_POLICY\n", directive) : "";
    };
    return formatted(
        "#ifndef SHMEMTUNE_PROBE_SITES\n#define SHMEMTUNE_PROBE_SITES {}{{-1, \"\", 0}}\n"
        "{}{}{}#ifdef SHMEMTUNE_PROBE_HAS_TMA\n{}#endif\n#endif\n#line 1\n",
        sites, routes("undef") + routes("define"), tma_probe_sources().front().text,
        routes("undef"), wrappers);
}

}  // namespace

bool can_be_wrapped(const ApiFunction& api) {
    return is_route_template(api) ||
           (api.destination == 0 && api.source == 1 && api.count == 2 && api.peer >= 3 &&
            api.element_bytes > 0 && api.route == Route::automatic && api.variant != "counted");
}

std::vector<VerifyTransfer> probed_sites(const VerifySubject& subject) {
    std::set<std::tuple<std::string, std::size_t, std::string>> seen;
    std::vector<VerifyTransfer> sites;
    for (const VerifyTransfer& transfer : subject.transfers) {
        if (seen.emplace(transfer.place.file, transfer.place.line, transfer.api.name).second)
            sites.push_back(transfer);
    }
    return sites;
}

std::optional<std::string> instrumented_text(const VerifySubject& subject) {
    std::string text = subject.patched.value_or(subject.original);
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    const std::string code = code_only(text);
    std::set<std::size_t, std::greater<>> bodies;
    for (const std::string& kernel : subject.kernels) {
        const auto found = body_offsets(code, kernel);
        if (found.empty()) return std::nullopt;
        bodies.insert(found.begin(), found.end());
    }
    for (const std::size_t at : bodies) text.insert(at, " shmemtune_probe::enter_kernel();");
    return probe_text(subject, code) + text;
}

}  // namespace shmemtune
