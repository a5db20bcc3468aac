#include <utility>

#include "source/host/walker.h"

namespace shmemtune::host {
namespace {

using Kind = Node::Kind;

bool ends_case(const Node& node) {
    if (node.kind == Kind::block) return !node.children.empty() && ends_case(*node.children.back());
    return node.kind == Kind::stop_loop || node.kind == Kind::leave;
}

}  // namespace

Term Walker::within_scope(const Node& node) {
    scopes_.push_back(++last_id_);
    Term value = evaluate(node);
    scopes_.pop_back();
    return value;
}

Term Walker::alternatives(const Node& node) {
    const std::optional<std::int64_t> test = evaluate(*node.children[0]).number;
    Variables other = variables_;
    std::optional<Term> result = result_;
    Term taken = within_scope(*node.children[1]);
    std::swap(other, variables_);
    if (test == 0) result_ = result;
    result = result_;
    Term not_taken = within_scope(*node.children[2]);
    if (test == 0) return not_taken;
    if (test) {
        variables_ = std::move(other);
        result_ = result;
        return taken;
    }
    variables_.merge(other);
    return either(taken, not_taken);
}

Term Walker::lambda(const Node& node) {
    const Function& function = *node.function;
    for (const Node* capture : node.children) evaluate(*capture);
    if (calls_in_.empty() && function.body != nullptr) {
        walked_lambdas_.insert(function.first);
        // It may run at any later time, and any number of times.
        forget_changes_in(*function.body);
        const Variables outside = variables_;
        const bool was_device = std::exchange(is_device_, is_device_ || function.is_device);
        const std::vector<const Function*> bodies = syntax::is_replaced_by_instances(function)
                                                        ? function.instances
                                                        : std::vector{&function};
        for (const Function* body : bodies) {
            if (body->body == nullptr || reached_.contains(function.first)) continue;
            variables_.forget_changing_numbers();
            add_step(HostStep::Kind::unknown, node);
            within_scope(*body->body);
            add_step(HostStep::Kind::unknown, node);
            variables_ = outside;
        }
        is_device_ = was_device;
    }
    return {.lambda = &function};
}

void Walker::block(const Node& node) {
    for (const Node* child : node.children) evaluate(*child);
    // A block of nothing but declarations is one statement, and no scope.
    const auto declares = [](const Node* child) { return child->kind == Kind::declare; };
    if (std::ranges::all_of(node.children, declares)) return;
    for (const Node* child : node.children) {
        if (declares(child)) variables_.erase(child->symbol);
    }
}

void Walker::loop(const Node& node) {
    const Node& test = *node.children[0];
    if (node.number == 1 && test.kind == Kind::constant && test.number == 0) {
        evaluate(*node.children[1]);
        return;
    }
    forget_changes_in(node);
    const Variables before = variables_;
    ++loop_depth_;
    const std::uint32_t outer = std::exchange(loop_, scopes_.emplace_back(++last_id_));
    for (const Node* part : node.children) evaluate(*part);
    scopes_.pop_back();
    loop_ = outer;
    --loop_depth_;
    variables_.merge(before);
}

void Walker::choice(const Node& node) {
    evaluate(*node.children[0]);
    const Variables before = variables_;
    std::optional<Variables> after;
    const auto leave = [&] { after ? after->merge(variables_) : void(after = variables_); };
    bool has_default = false;
    scopes_.push_back(++last_id_);
    for (std::size_t i = 1; i < node.children.size(); ++i) {
        const Node& part = *node.children[i];
        if (part.kind != Kind::label) {
            evaluate(part);
        } else if (ends_case(*node.children[i - 1])) {
            leave();
            variables_ = before;
        } else {
            variables_.merge(before);
        }
        if (part.kind == Kind::label) scopes_.back() = ++last_id_;
        has_default |= part.kind == Kind::label && part.children.empty();
    }
    scopes_.pop_back();
    leave();
    variables_ = std::move(*after);
    if (!has_default) variables_.merge(before);
}

/// For code that may run again, so that a later statement comes before an earlier one.
void Walker::forget_changes_in(const Node& node) {
    const auto forget = [&](const Node& target, const Node* value) {
        const Node* root = root_of(target);
        if (root == nullptr) return;
        const bool is_field = target.kind == Kind::member && target.children[0] == root;
        const Location place = *locate(is_field ? target : *root);
        variables_.forget(place);
        if (value == nullptr || !variables_.has(place.symbol)) return;
        syntax::walk(*value, [&](const Node& part) {
            if (part.kind == Kind::function && part.function && part.function->is_kernel) {
                variables_.set(place, either(variables_.get(place), evaluate(part)));
            }
            return true;
        });
    };
    syntax::walk(node, [&](const Node& part) {
        if (part.kind == Kind::assign) forget(*part.children[0], part.children[1]);
        if (part.kind == Kind::increment) forget(*part.children[0], nullptr);
        if (part.kind != Kind::call || is_launch_function(part.name) || part.configuration)
            return true;
        if (may_run_anything(part)) forget_globals();
        if (const Node* owner = part.object ? root_of(*part.object) : nullptr;
            owner && owner->symbol->is_changed)
            forget(*part.object, nullptr);
        for (std::size_t i = 0; i < part.children.size(); ++i) {
            const Node& argument = syntax::bare(*part.children[i]);
            if (argument.kind == Kind::address) forget(*argument.children[0], nullptr);
            if (may_change_argument(part, i)) forget(argument, nullptr);
        }
        return true;
    });
}

void Walker::forget_globals() {
    variables_.forget_all([](const Symbol& symbol) {
        return symbol.storage == Symbol::Storage::global && !symbol.is_const;
    });
}

bool may_run_anything(const Node& call) {
    return call.function == nullptr || !call.function->is_prelude;
}

bool may_change_argument(const Node& call, std::size_t position) {
    if (call.function == nullptr || position >= call.function->parameters.size()) return false;
    const Symbol& parameter = *call.function->parameters[position];
    return parameter.is_reference && !parameter.is_const;
}

}  // namespace shmemtune::host
