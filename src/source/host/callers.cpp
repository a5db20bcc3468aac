#include "source/host/callers.h"

#include "support/text.h"

namespace shmemtune::host {
namespace {

/// What still means something inside the callee.
Term passed(const Term& term) {
    Term kept{.number = term.number};
    if (term.origin.kind == Origin::Kind::heap || term.origin.kind == Origin::Kind::own_pe)
        kept.origin = {term.origin.kind, 0, term.origin.is_derived};
    // Parts that are not known stay, since a missing one would read as zero or one.
    for (const auto& [name, part] : term.parts) kept.parts[name] = passed(part);
    return kept;
}

bool has_only_seen_callers(const syntax::Unit& unit, const std::string& name) {
    if (name.empty() || name == "main" || name.starts_with("operator")) return false;
    bool is_program = false;
    bool is_internal = true;
    for (const syntax::Function& function : unit.functions) {
        is_program |= function.name == "main" && function.body != nullptr;
        if (function.name != name) continue;
        if (function.is_virtual) return false;
        is_internal &= function.is_internal;
    }
    // Any other mention takes its address, was lost to an error, or shows it to other files.
    const auto hides_caller = [&](const syntax::Token& token) {
        return token.text == name && (!token.is_in_tree || (!is_internal && token.file != 0));
    };
    const auto skips_caller = [&](const syntax::Remark& region) {
        return contains(region.text, name);
    };
    return (is_internal || is_program) && std::ranges::none_of(unit.tokens, hides_caller) &&
           std::ranges::none_of(unit.skipped_regions, skips_caller);
}

}  // namespace

void Callers::note_call(const std::string& caller, const std::string& callee,
                        const std::vector<Term>& arguments) {
    callers_[callee].insert(caller);
    const auto [known, is_first] = arguments_.try_emplace(callee, arguments.size());
    std::vector<Term>& agreed = known->second;
    agreed.resize(std::min(agreed.size(), arguments.size()));
    for (std::size_t i = 0; i < agreed.size(); ++i)
        agreed[i] = is_first ? passed(arguments[i]) : either(agreed[i], passed(arguments[i]));
}

Arguments Callers::agreed(const syntax::Unit& unit) const {
    Arguments found;
    std::set<std::string> seen;
    for (std::vector<std::string> open(launchers_.begin(), launchers_.end()); !open.empty();) {
        const std::string name = std::move(open.back());
        open.pop_back();
        if (!seen.insert(name).second || !callers_.contains(name) ||
            !has_only_seen_callers(unit, name))
            continue;
        open.insert(open.end(), callers_.at(name).begin(), callers_.at(name).end());
        const std::vector<Term>& arguments = arguments_.at(name);
        if (std::ranges::count(arguments, Term{}) < std::ssize(arguments)) found[name] = arguments;
    }
    return found;
}

}  // namespace shmemtune::host
