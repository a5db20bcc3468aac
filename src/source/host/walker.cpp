#include "source/host/walker.h"

#include "nvshmem/api.h"

namespace shmemtune {
namespace host {

using Kind = Node::Kind;

const Node* root_of(const Node& node) {
    if (node.kind == Kind::symbol) return &node;
    const bool is_part = node.kind == Kind::member || node.kind == Kind::index;
    return is_part ? root_of(syntax::bare(*node.children[0])) : nullptr;
}

HostSide Walker::run() {
    // Lambdas come last, since most are walked where they stand.
    for (const bool lambdas : {false, true}) {
        for (const Function& function : unit_.functions) {
            if (function.body == nullptr || function.is_prelude || function.is_kernel ||
                function.is_lambda != lambdas || syntax::is_replaced_by_instances(function) ||
                walked_lambdas_.contains(function.first) || describe_api(function.name)) {
                continue;
            }
            walk_root(function);
        }
        if (lambdas) break;
        for (const Symbol& symbol : unit_.symbols) {
            if (symbol.initial == nullptr || symbol.is_prelude) continue;
            walk_root({.name = symbol.name, .body = symbol.initial});
        }
    }
    return std::move(found_);
}

void Walker::walk_root(const Function& function) {
    root_ = &function;
    is_device_ = function.is_device;
    if (reached_.contains(function.first)) return;
    variables_ = {};
    references_.clear();
    steps_in_ = 0;
    bind_parameters(function);
    evaluate(*function.body);
    add_calls_beside();
    keep_steps();
}

void Walker::bind_parameters(const Function& function) {
    const auto given = given_.find(function.name);
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
        const Symbol& parameter = *function.parameters[i];
        // What a reference refers to may change under another name.
        const bool is_given = given != given_.end() && i < given->second.size() &&
                              (!parameter.is_reference || parameter.is_const);
        Term value = is_given ? given->second[i] : Term{};
        if (value.origin.kind == Origin::Kind::unknown &&
            parameter.type->kind == syntax::Type::Kind::pointer)
            value.origin.kind = Origin::Kind::parameter;
        value.origin.id = ++last_id_;
        variables_.set({&parameter}, std::move(value));
    }
}

Term Walker::evaluate(const Node& node) {
    Term term = compute(node);
    if (term.number) term.number = node.type->integer.wrap(*term.number);
    // Inside a wrapper, the caller's words say more than the names of parameters.
    const bool keeps_text = term.source != nullptr &&
                            (!calls_in_.empty() || node.first == 0 || node.kind == Kind::cast);
    if (!keeps_text) term.source = &node;
    return term;
}

Term Walker::compute(const Node& node) {
    const auto child = [&](std::size_t i) { return evaluate(*node.children[i]); };
    switch (node.kind) {
        case Kind::constant: return {.number = node.number};
        case Kind::symbol: return symbol(node);
        case Kind::function:
            if (node.function == nullptr || !node.function->is_kernel) return {};
            return {.kernels = {{node.function, static_cast<int>(calls_in_.size())}}};
        case Kind::member:
        case Kind::index: return select(node);
        case Kind::dereference: return pointed_at(child(0));
        case Kind::address: {
            Term value = child(0);
            if (node.children[0]->kind == Kind::function) return value;
            return {.target = locate(*node.children[0]), .pointee = node.children[0]};
        }
        case Kind::cast: {
            Term value = child(0);
            if (node.children[0]->type->kind == syntax::Type::Kind::array) {
                if (auto array = locate(*node.children[0])) return {.target = std::move(array)};
            }
            if (node.type->kind == syntax::Type::Kind::real) value.number.reset();
            if (node.type->kind == syntax::Type::Kind::boolean && value.number) {
                value.number = *value.number != 0;
            }
            return value;
        }
        case Kind::unary: {
            const std::optional<std::int64_t> value = child(0).number;
            if (!value) return {};
            if (node.name == "neg") return {.number = syntax::fold("-", 0, *value)};
            return {.number = node.name == "!" ? *value == 0 : ~*value};
        }
        case Kind::binary: {
            const Term left = child(0);
            Term right = child(1);
            if (node.name == ",") return right;
            if (!left.number || !right.number)
                return {.origin = derived_origin(node, left.origin, right.origin)};
            return {.number = syntax::fold(node.name, *left.number, *right.number)};
        }
        case Kind::assign:
        case Kind::increment:
        case Kind::declare: return assign(node);
        case Kind::conditional:
        case Kind::branch: return alternatives(node);
        case Kind::call: return call(node);
        case Kind::construct:
        case Kind::list: return aggregate(node);
        case Kind::lambda: return lambda(node);
        case Kind::block: block(node); return {};
        case Kind::loop: loop(node); return {};
        case Kind::choice: choice(node); return {};
        case Kind::label:
            // A goto may come from anywhere.
            variables_.forget_all([](const Symbol& symbol) { return symbol.is_changed; });
            add_step(HostStep::Kind::unknown, node);
            return {};
        case Kind::leave:
            if (!node.children.empty()) {
                const Term value = child(0);
                result_ = result_ ? either(*result_, value) : value;
            }
            return {};
        default:
            for (const Node* part : node.children) evaluate(*part);
            return {};
    }
}

Term Walker::symbol(const Node& node) {
    const Symbol& symbol = *node.symbol;
    if (const auto alias = references_.find(&symbol); alias != references_.end()) {
        return variables_.get(alias->second);
    }
    if (variables_.has(&symbol) || symbol.initial == nullptr ||
        !open_globals_.insert(&symbol).second) {
        return variables_.get({&symbol});
    }
    Term value = evaluate(*symbol.initial);
    open_globals_.erase(&symbol);
    // Any other function may have changed it.
    if (!symbol.is_const)
        value = symbol.is_changed || !value.holds_code() ? either(value, {}) : value;
    variables_.set({&symbol}, value);
    return value;
}

Term Walker::select(const Node& node) {
    const Term base = evaluate(*node.children[0]);
    if (node.kind == Kind::member) return base.part(node.name);
    const Term array = base.target ? pointed_at(base) : base;
    if (const auto index = evaluate(*node.children[1]).number) {
        return array.parts.empty() ? Term{} : array.part(std::to_string(*index));
    }
    std::optional<Term> any;
    for (const auto& [index, element] : array.parts) any = any ? either(*any, element) : element;
    return any.value_or(Term{});
}

Term Walker::aggregate(const Node& node) {
    const bool is_dim3 = node.kind == Kind::construct && node.type->name == "dim3";
    Term whole;
    std::vector<Term> arguments;
    for (const Node* child : node.children) arguments.push_back(evaluate(*child));
    if (node.kind == Kind::construct && !is_dim3) {
        forget_arguments(node, arguments);
        add_call_step(node, std::nullopt, arguments);
        return whole;
    }
    if (is_dim3 && arguments.size() == 1) return arguments[0];
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const std::string name = is_dim3                 ? std::string(1, "xyz"[i % 3])
                                 : i < node.names.size() ? node.names[i]
                                                         : std::to_string(i);
        whole.parts[name] = std::move(arguments[i]);
    }
    return whole;
}

Term Walker::assign(const Node& node) {
    if (node.kind == Kind::declare) {
        if (node.symbol->storage != Symbol::Storage::automatic) return {};
        // With no initial value it holds no other kernel.
        const bool is_pointer = node.symbol->type->kind == syntax::Type::Kind::pointer &&
                                node.symbol->type->element != nullptr &&
                                node.symbol->type->element->kind == syntax::Type::Kind::unknown;
        Term value = !node.children.empty() ? evaluate(*node.children[0])
                     : is_pointer           ? Term{.number = 0}
                                            : Term{};
        const auto alias = node.symbol->is_reference && !node.children.empty()
                               ? locate(*node.children[0])
                               : std::nullopt;
        if (alias) {
            references_[node.symbol] = *alias;
        } else {
            variables_.set({node.symbol}, std::move(value));
        }
        return {};
    }
    const Node& left = *node.children[0];
    Term value = node.kind == Kind::increment ? Term{.number = 1} : evaluate(*node.children[1]);
    std::optional<Location> target = locate(left);
    // An index such as n++ must run once.
    const Term old = target ? variables_.get(*target) : evaluate(left);
    if (!node.name.empty()) {
        value = {.number = old.number && value.number
                               ? syntax::fold(node.name, *old.number, *value.number)
                               : std::nullopt};
    }
    if (target) {
        variables_.set(*target, value);
    } else if (const Node* root = root_of(left)) {
        variables_.forget({root->symbol});
        if (value.holds_code())
            variables_.set({root->symbol, {std::to_string(-1L - node.token)}}, value);
    }
    return node.kind == Kind::increment && node.number == 1 ? old : value;
}

std::optional<Location> Walker::locate(const Node& node) {
    switch (node.kind) {
        case Kind::symbol: {
            const auto alias = references_.find(node.symbol);
            return alias != references_.end() ? alias->second : Location{node.symbol};
        }
        case Kind::dereference:
            if (syntax::bare(*node.children[0]).kind != Kind::symbol) return std::nullopt;
            return evaluate(*node.children[0]).target;
        case Kind::member: {
            std::optional<Location> whole = locate(*node.children[0]);
            if (whole) whole->path.push_back(node.name);
            return whole;
        }
        case Kind::index: {
            const Node& base = syntax::bare(*node.children[0]);
            if (base.type->kind != syntax::Type::Kind::array) return std::nullopt;
            std::optional<Location> whole = locate(base);
            const std::optional<std::int64_t> index =
                whole ? evaluate(*node.children[1]).number : std::nullopt;
            if (!index) return std::nullopt;
            whole->path.push_back(std::to_string(*index));
            return whole;
        }
        default: return std::nullopt;
    }
}

Term Walker::pointed_at(const Term& pointer) {
    if (pointer.target) return variables_.get(*pointer.target);
    return pointer.holds_code() || !pointer.parts.empty() ? pointer : Term{};
}

}  // namespace host

HostSide read_host_side(const syntax::Unit& unit, const std::set<syntax::TokenIndex>& reached) {
    // Each walk carries what callers pass one call further down, and is right without the next.
    constexpr int most_walks = 4;
    host::Arguments given;
    for (int walk = 1;; ++walk) {
        host::Walker walker(unit, reached, given);
        HostSide found = walker.run();
        host::Arguments agreed = walker.callers().agreed(unit);
        if (agreed == given || walk == most_walks) return found;
        given = std::move(agreed);
    }
}

}  // namespace shmemtune
