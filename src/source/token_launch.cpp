#include "source/token_launch.h"

#include "source/reading.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using syntax::TokenIndex;
using syntax::Unit;

constexpr TokenIndex longest_launch = 4000;

struct Span {
    TokenIndex first = 0;
    TokenIndex last = 0;
};

/// The parts between commas, from after an opening bracket. `at` ends on the closing one.
std::vector<Span> parts_from(const Unit& unit, TokenIndex& at) {
    const auto end = std::min<std::size_t>(unit.tokens.size(), at + longest_launch);
    std::vector<Span> parts;
    TokenIndex first = ++at;
    for (int depth = 0; at < end; ++at) {
        const std::string_view text = unit.tokens[at].text;
        if (is_one_of(text, {"(", "[", "{"})) ++depth;
        if (is_one_of(text, {")", "]", "}"})) --depth;
        const bool is_end = depth < 0 || (depth == 0 && (text == ">>>" || text == ";"));
        if (!is_end && (depth > 0 || text != ",")) continue;
        if (first < at) parts.push_back({first, at - 1});
        if (is_end) break;
        first = at + 1;
    }
    return parts;
}

HostValue value_of(const Unit& unit, Span span) {
    HostValue value{.text = syntax::text_of(unit, span.first, span.last)};
    const std::string_view text = unit.tokens[span.first].text;
    if (span.first == span.last && (text == "0" || !text.starts_with('0'))) {
        value.number = parse_count(text);
    }
    return value;
}

std::array<HostValue, 3> dimensions_of(const Unit& unit, Span span) {
    const HostValue one{1, "1"};
    TokenIndex at = span.first + (unit.tokens[span.first].text == "dim3" ? 1 : 0);
    if (at > span.first || unit.tokens[at].text == "{") {
        std::array<HostValue, 3> values{one, one, one};
        const std::vector<Span> parts = parts_from(unit, at);
        for (std::size_t i = 0; i < parts.size() && i < 3; ++i)
            values[i] = value_of(unit, parts[i]);
        if (at == span.last) return values;
    }
    const HostValue whole = value_of(unit, span);
    if (whole.number) return {whole, one, one};
    return {whole, {}, {}};
}

/// The name before the template arguments, if there are any.
TokenIndex kernel_name(const Unit& unit, TokenIndex opening) {
    int depth = 0;
    for (TokenIndex at = opening - 1; at > 0 && opening - at < longest_launch; --at) {
        const std::string_view text = unit.tokens[at].text;
        if (text == ">" || text == ">>" || text == ">>>") {
            depth += static_cast<int>(text.size());
        } else if (text == "<") {
            --depth;
        } else if (depth <= 0) {
            return at;
        }
    }
    return 0;
}

}  // namespace

bool add_launch_from_tokens(const Unit& unit, TokenIndex opening,
                            std::vector<LoweredKernel>& kernels) {
    const TokenIndex name = kernel_name(unit, opening);
    const auto is_named = [&](const LoweredKernel& candidate) {
        return candidate.kernel.name == unit.tokens[name].text;
    };
    const auto count = std::ranges::count_if(kernels, is_named);
    TokenIndex at = opening;
    const std::vector<Span> parts = parts_from(unit, at);
    if (count == 0 || parts.size() < 2) return false;

    const HostValue zero{0, "0"};
    LaunchSite site{.place = syntax::place_of(unit, name),
                    .text = syntax::line_of(unit, name),
                    .form = "<<<>>>",
                    .may_be_another_kernel = count > 1,
                    .grid = dimensions_of(unit, parts[0]),
                    .block = dimensions_of(unit, parts[1]),
                    .shared_bytes = parts.size() > 2 ? value_of(unit, parts[2]) : zero,
                    .stream = parts.size() > 3 ? value_of(unit, parts[3]) : zero};
    if (++at < unit.tokens.size() && unit.tokens[at].text == "(") {
        for (const Span part : parts_from(unit, at)) site.arguments.push_back(value_of(unit, part));
    }
    for (const syntax::Function& function : unit.functions) {
        if (!function.is_lambda && function.first <= opening && opening <= function.last) {
            site.function = function.name;
        }
    }
    for (LoweredKernel& kernel : kernels) {
        if (is_named(kernel)) kernel.kernel.launches.push_back(site);
    }
    return true;
}

}  // namespace shmemtune
