#include <map>

#include "source/layout/parts.h"
#include "support/text.h"

namespace shmemtune::layout {
namespace {

using Storage = syntax::Symbol::Storage;

/// Of a declaration at file scope, which starts after the last `;` or brace.
bool is_static(const Tokens& tokens, TokenIndex name) {
    TokenIndex first = name;
    while (first > 1 && !is_one_of(tokens[first - 1], {";", "{", "}"})) --first;
    return tokens.has({first, name}, {"static"});
}

std::optional<std::size_t> alignment_offset(const Subject& subject, const syntax::Symbol& array) {
    if (array.storage != Storage::shared || array.alignment >= 16) return std::nullopt;
    for (const Node& node : subject.tokens.unit.nodes) {
        if (node.kind != Node::Kind::declare || node.symbol != &array) continue;
        const auto index = subject.map.at(node.token);
        if (!index) break;
        constexpr std::string_view keyword = "__shared__ ";
        const TextRange range = subject.map.statements[*index].range;
        const std::size_t at = range.in(subject.tokens.text).find(keyword);
        if (at != std::string_view::npos && !contains(range.in(subject.tokens.text), "alignas"))
            return range.begin + at + keyword.size();
    }
    return std::nullopt;
}

void add_copy(const Subject& subject, const Node& assignment, KernelLayout& layout) {
    const Node& to = *assignment.children[0];
    const Node& from = *assignment.children[1];
    const auto statement = subject.map.at(assignment.token);
    if (!assignment.name.empty() || !statement || to.kind != Node::Kind::index ||
        from.kind != Node::Kind::index || to.type != from.type)
        return;
    const syntax::Unit& unit = subject.tokens.unit;
    WrittenCopy copy{*statement, syntax::text_of(unit, *from.children[0])};
    const Node& index = *from.children[1];
    const bool is_sum = index.kind == Node::Kind::binary && index.name == "+";
    for (const Node* term : is_sum ? index.children : std::vector{&index})
        copy.terms.push_back(syntax::text_of(unit, *term));
    if (const syntax::Symbol* array = syntax::bare(*from.children[0]).symbol)
        copy.alignment_offset = alignment_offset(subject, *array);
    layout.copies.push_back(std::move(copy));
}

void find_private_globals(const Subject& subject, const Node& body, KernelLayout& layout) {
    const Tokens& tokens = subject.tokens;
    std::map<std::string_view, std::vector<TokenIndex>> outside;
    syntax::walk(body, [&](const Node& node) {
        if (node.symbol != nullptr && node.symbol->storage == Storage::global &&
            node.symbol->type->kind == syntax::Type::Kind::array)
            outside[node.symbol->name];
        return true;
    });
    for (TokenIndex token = 1; token < tokens.size() && !outside.empty(); ++token) {
        const auto found = outside.find(tokens[token]);
        if (found != outside.end() && !TokenRange{body.first, body.last}.holds(token))
            found->second.push_back(token);
    }
    for (const auto& [name, mentions] : outside) {
        const bool is_in_skipped_code = std::ranges::any_of(
            tokens.unit.skipped_regions,
            [&](const syntax::Remark& region) { return contains(region.text, name); });
        if (mentions.size() == 1 && is_static(tokens, mentions[0]) && !is_in_skipped_code)
            layout.private_globals.emplace_back(name);
    }
}

}  // namespace

void find_copies(const Subject& subject, KernelLayout& layout) {
    std::map<std::size_t, std::size_t> instances_with;
    const std::vector<const Function*> alone{&subject.kernel};
    const auto& instances = subject.kernel.instances.empty() ? alone : subject.kernel.instances;
    for (const Function* instance : instances) {
        const Node* body = syntax::definition_of(*instance).body;
        if (body == nullptr) return layout.copies.clear();
        layout.copies.clear();
        syntax::walk(*body, [&](const Node& node) {
            if (node.kind == Node::Kind::assign) add_copy(subject, node, layout);
            return true;
        });
        for (const WrittenCopy& copy : layout.copies) ++instances_with[copy.statement];
    }
    // One instance may convert where another copies.
    std::erase_if(layout.copies, [&](const WrittenCopy& copy) {
        return instances_with[copy.statement] != instances.size();
    });
    if (subject.kernel.body != nullptr) find_private_globals(subject, *subject.kernel.body, layout);
}

}  // namespace shmemtune::layout
