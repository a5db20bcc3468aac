#include <map>

#include "source/layout/parts.h"
#include "source/raw_text.h"
#include "support/format.h"
#include "support/text.h"

/// What the edit of a launch needs to know of the host code around it.
namespace shmemtune::layout {
namespace {

constexpr int deepest_pure_call = 4;

const Function* function_around(const Tokens& tokens, TokenIndex token) {
    for (const Function& function : tokens.unit.functions) {
        if (!function.is_lambda && function.pattern == nullptr && function.body != nullptr &&
            TokenRange{function.first, function.last}.holds(token))
            return &function;
    }
    return nullptr;
}

bool changes_state(const Node& root, int depth) {
    bool changes = false;
    syntax::walk(root, [&](const Node& node) {
        if (node.kind == Node::Kind::assign || node.kind == Node::Kind::increment) {
            const syntax::Symbol* target = node.children[0]->symbol;
            changes |= depth == 0 || target == nullptr || target->is_reference ||
                       target->storage != syntax::Symbol::Storage::automatic;
        } else if (node.kind == Node::Kind::call && !(node.function && node.function->is_prelude)) {
            const Node* body = node.function ? syntax::definition_of(*node.function).body : nullptr;
            changes |=
                body == nullptr || depth == deepest_pure_call || changes_state(*body, depth + 1);
        }
        return !changes;
    });
    return changes;
}

/// Not every macro around a CUDA call runs it once and minds only its failure.
bool is_named_as_check(std::string_view name) {
    const auto has_any = [&](std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(parts, [&](auto part) { return icontains(name, part); });
    };
    const bool is_check = name.size() <= 4 || has_any({"check", "chk", "err", "assert", "call",
                                                       "try", "safe", "verify", "cuda", "handle"});
    return is_check && name != "assert" &&
           !has_any({"expect", "dcheck", "debug", "ignore", "time", "trace", "assert_"});
}

/// The `CHECK` of `CHECK(cudaSomething(...));`.
std::string_view check_around(std::string_view statement) {
    const std::vector<std::string_view> pieces = code_pieces(statement);
    if (pieces.size() < 7 || pieces[1] != "(" || !pieces[2].starts_with("cuda") || pieces[3] != "(")
        return {};
    std::size_t at = 4;
    for (int depth = 1; at < pieces.size() && depth > 0; ++at)
        depth += pieces[at] == "(" ? 1 : pieces[at] == ")" ? -1 : 0;
    const bool is_only_argument = at + 2 == pieces.size() && pieces[at] == ")";
    return is_only_argument && is_named_as_check(pieces[0]) ? pieces[0] : "";
}

/// Whether a check would mean the same in another function.
bool is_self_contained(const Tokens& tokens, TokenRange statement) {
    if (tokens.has(statement, {"return", "goto", "break", "continue"})) return false;
    std::set<const syntax::Symbol*> used;
    std::set<const syntax::Symbol*> declared;
    for (const Node& node : tokens.unit.nodes) {
        if (!statement.holds(node.token)) continue;
        if (node.kind == Node::Kind::self && !tokens.is_written(node.token)) return false;
        if (node.object != nullptr && node.token == statement.first) return false;
        if (node.symbol == nullptr) continue;
        if (node.kind == Node::Kind::declare) declared.insert(node.symbol);
        if (!tokens.is_written(node.token) &&
            node.symbol->storage == syntax::Symbol::Storage::automatic)
            used.insert(node.symbol);
    }
    return std::ranges::includes(declared, used);
}

}  // namespace

std::vector<std::string_view> template_parameters(const Tokens& tokens, TokenIndex name) {
    TokenIndex head = name;
    while (head > 0 && !is_one_of(tokens[head], {"template", ";", "}", "{"})) --head;
    std::vector<std::string_view> names;
    if (tokens[head] != "template") return names;
    for (const TokenRange part : tokens.parts(head + 1)) {
        TokenIndex last = part.first;
        while (last < part.last && tokens[last + 1] != "=") ++last;
        names.push_back(tokens[last]);
    }
    return names;
}

std::string name_in_full(const Subject& subject, TokenRange name,
                         const std::vector<std::string>& instances) {
    const Tokens& tokens = subject.tokens;
    const std::string written = syntax::text_of(tokens.unit, name.first, name.last);
    const auto parameters = template_parameters(tokens, subject.kernel.token);
    TokenIndex word = name.first;
    while (tokens[word] != subject.kernel.name) ++word;
    const std::size_t given = word < name.last ? tokens.parts(word + 1).size() : 0;
    if (given >= parameters.size() || tokens[name.last + 1] != "<<<") return written;

    const std::string plain = written.substr(0, written.find('<'));
    const Function* around = function_around(tokens, name.first);
    const auto own =
        around ? template_parameters(tokens, around->token) : std::vector<std::string_view>();
    const auto missing = std::span(parameters).subspan(given);
    // If the template around it resolves the call itself, that depends on none of its parameters.
    const bool is_one_instance =
        around != nullptr && instances.size() > around->instances.size() &&
        std::ranges::count(instances, instances[0]) == std::ssize(instances);
    if (is_one_instance) return plain + instances[0].substr(instances[0].find('<'));
    // The check of the patched file shows whether the same names mean the same arguments.
    if (std::ranges::all_of(missing, [&](auto one) { return includes(own, one); })) {
        const std::string start =
            given > 0 ? written.substr(0, written.size() - 1) + ", " : plain + "<";
        return start + join(missing, ", ") + ">";
    }
    if (given > 0 && !own.empty()) return written;
    if (missing.size() == 1 && own.size() == 1) return formatted("{}<{}>", plain, own[0]);
    return instances.empty() ? written : plain + instances[0].substr(instances[0].find('<'));
}

TextRange only_assignment(const Subject& subject, TokenRange pointer, std::string_view field) {
    const Tokens& tokens = subject.tokens;
    const auto body = subject.map.body_at(pointer.first);
    if (!body || tokens[pointer.first] != "&" || pointer.last != pointer.first + 1) return {};
    const std::string_view name = tokens[pointer.last];
    const std::string_view member = field.substr(field.rfind('.') + 1);
    const WrittenStatement& function = subject.map.statements[*body];
    if (std::ranges::count(code_pieces(function.range.in(tokens.text)), member) != 1) return {};

    TextRange value;
    int others = 0;
    const TokenRange all = subject.map.ranges[*body];
    for (TokenIndex at = all.first; at <= all.last; ++at) {
        if (tokens[at] == name && tokens[at + 1] != "." && at != pointer.last) ++others;
        const auto index = subject.map.at(at);
        if (tokens[at] != member || !index) continue;
        const TokenRange statement = subject.map.ranges[*index];
        const auto parent = subject.map.statements[*index].parent;
        const bool comes_first =
            at < pointer.first && parent &&
            subject.map.statements[*parent].kind == WrittenStatement::Kind::braces &&
            subject.map.ranges[*parent].holds(pointer.first);
        if (tokens[statement.first] != name || tokens[at + 1] != "=" || !comes_first ||
            !tokens.is_written(at) || !value.is_empty())
            return {};
        value = tokens.written({at + 2, statement.last - 1}).value_or(TextRange{});
    }
    // The one other mention is the declaration.
    return others == 1 ? value : TextRange{};
}

std::string error_check_at(const Subject& subject, TokenIndex token) {
    const Tokens& tokens = subject.tokens;
    const std::size_t here = tokens.unit.tokens[token].offset;
    const auto body = subject.map.body_at(token);
    std::map<std::string_view, std::pair<int, int>> counts;  // In this function, and in all.
    std::map<std::string_view, std::size_t> examples;
    for (std::size_t index = 0; index < subject.map.statements.size(); ++index) {
        const WrittenStatement& statement = subject.map.statements[index];
        if (!statement.is_editable) continue;
        const std::string_view text = statement.range.in(tokens.text);
        const std::string_view check =
            contains(text.substr(0, 80), "cuda") ? check_around(text) : "";
        if (check.empty() || !other_definition(tokens.unit, check).empty()) continue;
        counts[check].first += subject.map.body_at(subject.map.ranges[index].first) == body ? 1 : 0;
        ++counts[check].second;
        examples.emplace(check, index);
    }
    std::string_view best;
    for (const auto& [check, count] : counts) {
        const TokenRange example = subject.map.ranges[examples[check]];
        const auto first_mention = tokens.text.find(check);
        const bool is_defined_later =
            first_mention > here && first_mention < tokens.unit.tokens[example.first].begin;
        const bool fits = count.first > 0 ? !tokens.has(example, {"goto"})
                                          : !is_defined_later && is_self_contained(tokens, example);
        if (fits && (best.empty() || count > counts[best])) best = check;
    }
    return std::string(best);
}

bool has_side_effect(const Tokens& tokens, TokenRange range) {
    if (tokens.has(range, {"++", "--", "=", "+=", "-=", "*="})) return true;
    return std::ranges::any_of(tokens.unit.nodes, [&](const Node& node) {
        return node.kind == Node::Kind::call && range.holds(node.token) && changes_state(node, 0);
    });
}

}  // namespace shmemtune::layout
