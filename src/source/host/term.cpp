#include "source/host/term.h"

#include "support/add_once.h"
#include "support/text.h"

namespace shmemtune::host {
namespace {

Term forgotten(const Term& term) {
    Term rest{.kernels = term.kernels, .may_be_other = term.may_be_other, .lambda = term.lambda};
    for (const auto& [name, part] : term.parts) rest.parts[name] = forgotten(part);
    return rest;
}

}  // namespace

Term Term::part(const std::string& name) const {
    const auto found = parts.find(name);
    if (found != parts.end()) return found->second;
    return number == 0 ? Term{.number = 0} : Term{};  // All of it was set to zero.
}

bool Term::holds_code() const {
    return !kernels.empty() || lambda != nullptr ||
           std::ranges::any_of(parts, [](const auto& part) { return part.second.holds_code(); });
}

Term either(const Term& a, const Term& b) {
    Term both{.kernels = a.kernels};
    if (a.number == b.number) both.number = a.number;
    if (a.source == b.source || both.number) both.source = a.source;
    if (a.target == b.target) both.target = a.target;
    if (a.pointee == b.pointee) both.pointee = a.pointee;
    if (a.lambda == b.lambda) both.lambda = a.lambda;
    if (a.origin == b.origin) both.origin = a.origin;
    // As the ends of a ring have it: me > 0 ? me - 1 : n - 1.
    for (const Origin& side : {a.origin, b.origin}) {
        if (side.kind == Origin::Kind::own_pe && side.is_derived) both.origin = side;
    }
    for (const NamedKernel& kernel : b.kernels) {
        add_once(both.kernels, kernel);
    }
    const auto is_open = [](const Term& term) {
        return term.may_be_other || (term.kernels.empty() && term.number != 0);
    };
    both.may_be_other = !both.kernels.empty() && (is_open(a) || is_open(b));
    for (const auto& [name, part] : a.parts) both.parts[name] = either(part, b.part(name));
    for (const auto& [name, part] : b.parts) {
        if (!a.parts.contains(name)) both.parts[name] = either(a.part(name), part);
    }
    return both;
}

Term Variables::get(const Location& location) const {
    const auto found = terms_.find(location.symbol);
    if (found == terms_.end()) return {};
    if (location.path.empty()) return *found->second;
    Term term = found->second->part(location.path[0]);
    for (std::size_t i = 1; i < location.path.size(); ++i) term = term.part(location.path[i]);
    return term;
}

void Variables::set(const Location& location, Term value) {
    Term whole = location.path.empty() ? Term{} : get({location.symbol});
    Term* term = &whole;
    for (const std::string& name : location.path) {
        term = &term->parts.try_emplace(name, term->part(name)).first->second;
    }
    *term = std::move(value);
    terms_[location.symbol] = std::make_shared<const Term>(std::move(whole));
}

void Variables::forget(const Location& location) {
    if (has(location.symbol)) set(location, forgotten(get(location)));
}

void Variables::forget_changing_numbers() {
    for (auto& [symbol, term] : terms_) {
        if (symbol->is_changed && term->number && term->parts.empty()) {
            term = std::make_shared<const Term>(forgotten(*term));
        }
    }
}

void Variables::forget_all(const std::function<bool(const syntax::Symbol&)>& test) {
    for (auto& [symbol, term] : terms_) {
        if (test(*symbol)) term = std::make_shared<const Term>(forgotten(*term));
    }
}

void Variables::merge(const Variables& other) {
    for (const auto& [symbol, term] : other.terms_) {
        const auto [mine, is_new] = terms_.try_emplace(symbol, term);
        if (!is_new && mine->second != term) {
            mine->second = std::make_shared<const Term>(either(*mine->second, *term));
        }
    }
}

}  // namespace shmemtune::host
