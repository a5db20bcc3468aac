#include "source/layout/parts.h"
#include "source/raw_text.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::layout {
namespace {

/// Whether skipped lines could do more than print, assert or give the compiler a hint.
bool may_matter(std::string_view region) {
    std::string code;
    for (const std::string_view line : split(region, '\n')) {
        if (trim(line).starts_with("#include") || trim(line).starts_with("#define")) return true;
        if (!trim(line).starts_with('#')) code.append(line).push_back('\n');
    }
    const std::vector<std::string_view> pieces = code_pieces(code);
    for (std::size_t at = 0; at < pieces.size(); ++at) {
        if (is_one_of(pieces[at], {"{", "}", ";", "else"})) continue;
        if (!is_one_of(pieces[at], {"printf", "assert", "static_assert", "if", "__nanosleep"}))
            return true;
        for (int depth = 0; ++at < pieces.size();) {
            depth += pieces[at] == "(" ? 1 : pieces[at] == ")" ? -1 : 0;
            if (depth <= 0) break;
        }
    }
    return false;
}

void check_skipped_region(const Subject& subject, const syntax::Remark& region,
                          KernelLayout& layout) {
    const bool is_inside = subject.reaches(region.token) && subject.reaches(region.token + 1) &&
                           std::ranges::none_of(subject.reached, [&](const Function* function) {
                               return function->last == region.token && !function->is_lambda;
                           });
    // The main file's mentions are found with those that a macro hides.
    const bool names_kernel =
        region.file != 0 && includes(code_pieces(region.text), subject.kernel.name);
    if (!names_kernel && !(is_inside && may_matter(region.text))) return;
    layout.obstacles.push_back(
        {"skipped-code",
         formatted("The code under `{}` was skipped, and {}.",
                   trim(split(region.text, '\n')[0]).substr(0, 200),
                   names_kernel ? "names the kernel" : "could change who calls or returns"),
         "Remove the condition, or patch by hand: the patch must hold in every build.",
         syntax::place_at(subject.tokens.unit, region.file, region.offset)});
}

void check_assembly(const Subject& subject, const Node& assembly, KernelLayout& layout) {
    const auto parts = words(assembly.name, " \t\r\n;{},%$");
    const SourcePlace place = subject.tokens.place(assembly.token);
    if (includes(parts, "exit")) {
        layout.obstacles.push_back({"divergent-exit",
                                    "This assembly ends a thread where nothing can be released.",
                                    "Use `return` in the kernel instead.", place});
    }
    if (includes(parts, "dynamic_smem_size") || includes(parts, "total_smem_size")) {
        layout.obstacles.push_back(
            {"reads-shared-size",
             "The kernel asks how much shared memory it has, and would count NVSHMEM's as its own.",
             "Pass the size as a parameter.", place});
    }
}

SourcePlace place_of_piece(const Tokens& tokens, std::string_view piece) {
    return syntax::place_at(tokens.unit, 0,
                            static_cast<std::uint32_t>(piece.data() - tokens.text.data()));
}

/// Whether the offset is in a #define, which may go on over several lines.
bool is_in_definition(std::string_view text, std::size_t offset) {
    std::size_t start = text.rfind('\n', offset);
    while (start != std::string_view::npos && start > 0 && text[start - 1] == '\\')
        start = text.rfind('\n', start - 1);
    const auto pieces = code_pieces(text.substr(start + 1), 2);
    return pieces[0] == "#" &&
           (pieces[1] == "define" || pieces[1] == "include" || pieces[1] == "pragma");
}

void check_other_definitions(const Subject& subject, KernelLayout& layout) {
    const Tokens& tokens = subject.tokens;
    std::set<std::string_view> seen;
    for (const Function* function : subject.reached) {
        const auto range = tokens.unit.skipped_regions.empty()
                               ? std::nullopt
                               : tokens.written({function->first, function->last});
        for (const std::string_view piece :
             code_pieces(range.value_or(TextRange{}).in(tokens.text))) {
            if (!seen.insert(piece).second) continue;
            const std::string_view other = other_definition(tokens.unit, piece);
            if (!includes(code_pieces(other), "return") && first_item_of_interest(other).empty())
                continue;
            layout.obstacles.push_back(
                {"skipped-code", formatted("In another build, {} returns or calls NVSHMEM.", piece),
                 "Write it out, or patch by hand: the patch must hold in every build.",
                 place_of_piece(tokens, piece)});
        }
    }
}

}  // namespace

std::string_view other_definition(const syntax::Unit& unit, std::string_view macro) {
    const std::string head = formatted("define {}", macro);
    for (const syntax::Remark& region : unit.skipped_regions) {
        const std::string_view text = region.text;
        for (std::size_t at = text.find(head); at != std::string_view::npos;
             at = text.find(head, at + 1)) {
            std::size_t end = text.find('\n', at);
            while (end != std::string_view::npos && text[end - 1] == '\\')
                end = text.find('\n', end + 1);
            if (code_pieces(text.substr(at), 2)[1] == macro) return text.substr(at, end - at);
        }
    }
    return {};
}

void find_hidden_mentions(const Subject& subject, std::string_view name, TextRange within,
                          KernelLayout& layout) {
    const Tokens& tokens = subject.tokens;
    std::set<std::size_t> read;
    for (const syntax::Token& token : tokens.unit.tokens) {
        if (token.file == 0 && token.text == name) read.insert(token.offset);
    }
    for (const std::string_view piece : code_pieces(within.in(tokens.text))) {
        const auto offset = static_cast<std::size_t>(piece.data() - tokens.text.data());
        if (piece != name || read.contains(offset)) continue;
        const bool is_skipped =
            std::ranges::any_of(tokens.unit.skipped_regions, [&](const syntax::Remark& region) {
                return region.file == 0 &&
                       TextRange{region.offset, region.offset + region.text.size()}.holds(offset);
            });
        if (!is_skipped && is_in_definition(tokens.text, offset)) continue;
        layout.obstacles.push_back(
            {"skipped-code",
             formatted("An #if or a macro leaves out this use of `{}`, which another build may "
                       "make a launch.",
                       name),
             "Give the -D flags of a build that has every launch, or patch by hand.",
             place_of_piece(tokens, piece)});
    }
}

bool may_differ_by_build(const Subject& subject, std::size_t statement) {
    const Tokens& tokens = subject.tokens;
    const TextRange function =
        subject.map.statements[*subject.map.body_at(subject.map.ranges[statement].first)].range;
    const auto used = code_pieces(
        TextRange{function.begin, subject.map.statements[statement].range.end}.in(tokens.text));
    return std::ranges::any_of(tokens.unit.skipped_regions, [&](const syntax::Remark& region) {
        const auto pieces = code_pieces(region.text);
        for (std::size_t i = 1; i + 1 < pieces.size(); ++i) {
            const bool is_set = pieces[i - 1] == "define" || pieces[i - 1] == "dim3" ||
                                (pieces[i + 1] == "=" && is_letter(pieces[i][0]));
            if (is_set && includes(used, pieces[i])) return true;
        }
        return false;
    });
}

void find_hidden_code(const Subject& subject, KernelLayout& layout) {
    const syntax::Unit& unit = subject.tokens.unit;
    find_hidden_mentions(subject, subject.kernel.name, {0, subject.tokens.text.size()}, layout);
    check_other_definitions(subject, layout);
    for (const syntax::Remark& region : unit.skipped_regions)
        check_skipped_region(subject, region, layout);
    for (const Node& node : unit.nodes) {
        if (node.kind == Node::Kind::assembly && subject.reaches(node.token))
            check_assembly(subject, node, layout);
    }
    const auto stem = [](std::string_view path) {
        const std::string_view name = path.substr(path.rfind('/') + 1);
        return name.substr(0, name.rfind('.'));
    };
    for (const syntax::Remark& header : unit.missing_headers) {
        if (stem(header.text) != stem(unit.files[0].path)) continue;
        layout.obstacles.push_back({"missing-include",
                                    header.text + " was not found, and may declare the kernel.",
                                    "Name its folder with -I, after `--`.",
                                    syntax::place_at(unit, header.file, header.offset)});
    }
}

}  // namespace shmemtune::layout
