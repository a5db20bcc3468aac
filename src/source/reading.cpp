#include "source/reading.h"

#include <map>

#include "nvshmem/api.h"
#include "support/text.h"

namespace shmemtune::syntax {
namespace {

constexpr std::size_t longest_text = 400;

std::string on_one_line(std::string_view text) {
    std::string line = join(words(text.substr(0, 4 * longest_text), " \t\r\n"), " ");
    if (line.size() > longest_text) line.erase(longest_text).append(3, '.');
    return line;
}

/// The API's spelling of a C type.
std::string type_name(const std::string& type) {
    static const std::map<std::string, std::string> names = {
        {"signed char", "schar"},  {"unsigned char", "uchar"}, {"unsigned short", "ushort"},
        {"unsigned int", "uint"},  {"unsigned long", "ulong"}, {"unsigned long long", "ulonglong"},
        {"long long", "longlong"}, {"__half", "half"},         {"__nv_bfloat16", "bfloat16"}};
    const auto found = names.find(type);
    return found != names.end() ? found->second : type;
}

void fill_route(const Node& call, ApiFunction& api) {
    const auto names = [&](std::string_view end) {
        return std::ranges::any_of(call.names, [&](auto& name) { return name.ends_with(end); });
    };
    if (names("threadgroup::warp")) api.scope = Scope::warp;
    if (names("threadgroup::block")) api.scope = Scope::block;
    if (names("policy::TMA")) api.route = Route::tma;
    if (names("policy::Network")) api.route = Route::network;
    if (names("policy::SM") && names("addressing::Pointer")) api.route = Route::loads_and_stores;
    const bool is_typed = api.operation == ApiOperation::put ||
                          api.operation == ApiOperation::get ||
                          api.operation == ApiOperation::put_signal;
    if (is_typed && api.type.empty()) {
        api.type = type_name(call.names[0]);
        api.element_bytes = static_cast<std::size_t>(call.number);
    }
}

}  // namespace

SourcePlace place_at(const Unit& unit, std::uint32_t file, std::uint32_t offset) {
    const std::vector<std::uint32_t>& starts = unit.files[file].line_starts;
    const auto line = std::ranges::upper_bound(starts, offset) - starts.begin();
    return {unit.files[file].path, static_cast<std::size_t>(line), offset - starts[line - 1] + 1};
}

SourcePlace place_of(const Unit& unit, TokenIndex token) {
    SourcePlace place = place_at(unit, unit.tokens[token].file, unit.tokens[token].offset);
    place.in_macro = unit.tokens[token].in_macro;
    return place;
}

std::string line_of(const Unit& unit, TokenIndex token) {
    const File& file = unit.files[unit.tokens[token].file];
    const auto start = std::ranges::upper_bound(file.line_starts, unit.tokens[token].offset) - 1;
    const std::string_view rest = file.text.substr(*start, 2 * longest_text);
    return std::string(trim(rest.substr(0, rest.find('\n'))).substr(0, longest_text));
}

std::string text_of(const Unit& unit, TokenIndex first, TokenIndex last) {
    if (first == 0 || last < first) return {};
    const Token& head = unit.tokens[first];
    const Token& tail = unit.tokens[last];
    const auto shares_macro = [&](const Token& token, std::size_t neighbour) {
        return token.in_macro && neighbour < unit.tokens.size() &&
               unit.tokens[neighbour].begin == token.begin;
    };
    if (head.file == tail.file && head.begin < tail.end && !shares_macro(head, first - 1) &&
        !shares_macro(tail, std::size_t{last} + 1)) {
        const std::string_view text = unit.files[head.file].text;
        if (tail.end <= text.size()) {
            return on_one_line(text.substr(head.begin, tail.end - head.begin));
        }
    }
    std::string text;
    for (TokenIndex i = first; i <= last && text.size() <= longest_text; ++i) {
        if (i > first && unit.tokens[i].follows_blank) text += ' ';
        text += unit.tokens[i].text;
    }
    return on_one_line(text);
}

std::string text_of(const Unit& unit, const Node& node) {
    return text_of(unit, node.first, node.last);
}

std::optional<ApiFunction> api_of(const Node& node) {
    if (!node.name.starts_with("nvshmem") || node.object != nullptr) return std::nullopt;
    std::optional<ApiFunction> api = describe_api(node.name);
    if (api && !node.names.empty() && node.name.starts_with("nvshmemx_")) fill_route(node, *api);
    return api;
}

const Function& definition_of(const Function& function) {
    return function.body == nullptr && function.pattern != nullptr ? *function.pattern : function;
}

bool is_replaced_by_instances(const Function& function) {
    return std::ranges::any_of(function.instances, [](const Function* f) { return f->body; });
}

const Node& bare(const Node& node) {
    return node.kind == Node::Kind::cast ? bare(*node.children[0]) : node;
}

std::optional<std::int64_t> fold(std::string_view op, std::int64_t left, std::int64_t right) {
    const auto a = static_cast<std::uint64_t>(left);
    const auto b = static_cast<std::uint64_t>(right);
    if (op == "+") return a + b;
    if (op == "-") return a - b;
    if (op == "*") return a * b;
    if (op == "/" && right > 0) return left / right;
    if (op == "%" && right > 0) return left % right;
    if (op == "<<" && b < 64) return a << b;
    if (op == ">>" && b < 64) return left >> b;
    if (op == "&") return a & b;
    if (op == "|") return a | b;
    if (op == "^") return a ^ b;
    if (op == "==") return left == right;
    if (op == "!=") return left != right;
    if (op == "<") return left < right;
    if (op == "<=") return left <= right;
    if (op == ">") return left > right;
    if (op == ">=") return left >= right;
    if (op == "&&") return left != 0 && right != 0;
    if (op == "||") return left != 0 || right != 0;
    if (op == "min") return std::min(left, right);
    if (op == "max") return std::max(left, right);
    return std::nullopt;
}

}  // namespace shmemtune::syntax
