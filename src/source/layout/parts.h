#pragma once

#include <set>

#include "source/layout/statement_map.h"

/// The parts of a kernel's layout, each found by a file of its own.
namespace shmemtune::layout {

struct Subject {
    const Tokens& tokens;
    const StatementMap& map;
    const Function& kernel;             ///< For a template, the template itself.
    std::set<const Function*> reached;  ///< By any instance, and the kernel too.

    [[nodiscard]] bool is_kernel(const Function* function) const {
        return function != nullptr && (function == &kernel || function->pattern == &kernel);
    }
    [[nodiscard]] bool reaches(TokenIndex token) const {
        return std::ranges::any_of(reached, [&](const Function* function) {
            return function->first != 0 && TokenRange{function->first, function->last}.holds(token);
        });
    }
};

/// Accounts for every token that names the kernel: as a use, or as an obstacle.
void find_uses(const Subject& subject, KernelLayout& layout);

/// The names after the `template` that heads the function of this name.
std::vector<std::string_view> template_parameters(const Tokens& tokens, TokenIndex name);

/// The name with all its template arguments, those that a launch deduces too.
std::string name_in_full(const Subject& subject, TokenRange name,
                         const std::vector<std::string>& instances);

/// The value in `config.field = value;`, if nothing else sets the field or shares the struct.
TextRange only_assignment(const Subject& subject, TokenRange pointer, std::string_view field);

std::string error_check_at(const Subject& subject, TokenIndex token);

/// Whether working the expression out earlier could change what the program does.
bool has_side_effect(const Tokens& tokens, TokenRange range);

/// What the lowered kernel cannot show: skipped code, and assembly that a patch would mislead.
void find_hidden_code(const Subject& subject, KernelLayout& layout);

/// Mentions that gave no token: under a skipped #if, or in a macro that is empty in this build.
void find_hidden_mentions(const Subject& subject, std::string_view name, TextRange within,
                          KernelLayout& layout);

/// Whether skipped code in its function, or a name that such code defines, may bear on a statement.
bool may_differ_by_build(const Subject& subject, std::size_t statement);

/// The skipped text that defines the macro in another build. Empty if there is none.
std::string_view other_definition(const syntax::Unit& unit, std::string_view macro);

void find_copies(const Subject& subject, KernelLayout& layout);

}  // namespace shmemtune::layout
