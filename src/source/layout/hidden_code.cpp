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
    const bool names_kernel = includes(code_pieces(region.text), subject.kernel.name);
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

}  // namespace

void find_hidden_code(const Subject& subject, KernelLayout& layout) {
    const syntax::Unit& unit = subject.tokens.unit;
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
