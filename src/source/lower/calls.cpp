#include "source/limits.h"
#include "source/lower/lowering.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::lowering {

Value Lowering::call(const Node& node, bool is_used) {
    if (node.configuration != nullptr) {
        add_gap("device-launch", "a launch from device code is not followed", node.token);
        return call_unknown(node, "", nullptr);
    }
    const Node* target = &node;
    std::optional<Value> self;
    if (node.object != nullptr) self = evaluate(*node.object);
    if (const Function* method = only_method_for(node)) {
        return call_function(*method, node, evaluate(*node.callee->children[0]));
    }
    if (node.callee != nullptr) {
        const Value callee = evaluate(*node.callee);
        if (callee.kind == Value::Kind::callable) target = callee.callee;
        if (callee.frame != nullptr) self = callee;
    }
    if (const std::optional<ApiFunction> api = syntax::api_of(*target)) {
        lowered_.calls.insert(target->token);
        return call_api(node, *api, is_used);
    }
    if (target->function != nullptr) return call_function(*target->function, node, self);
    const std::string name =
        node.callee != nullptr ? syntax::text_of(unit_, *node.callee) : node.name;
    if (node.callee == nullptr && name.starts_with("nvshmem")) {
        add_gap("unknown-api", name + " is not declared, and is not in the API of NVSHMEM 3.9.1",
                node.token);
    } else {
        add_gap("unresolved-call", "the call of " + name + " could not be resolved", node.token);
    }
    return call_unknown(node, name, nullptr);
}

/// In a template, the class of `x.f()` is not known. The name decides, if only one function has it.
const Function* Lowering::only_method_for(const Node& call) const {
    const Node* member = call.callee;
    if (member == nullptr || member->kind != Node::Kind::member || member->number >= 0)
        return nullptr;
    const Function* found = nullptr;
    for (const Function& function : unit_.functions) {
        if (function.name != member->name || function.pattern != nullptr || function.is_prelude ||
            function.is_kernel || function.parameters.size() != call.children.size()) {
            continue;
        }
        if (found != nullptr) return nullptr;
        found = &function;
    }
    return found;
}

Value Lowering::call_api(const Node& node, const ApiFunction& api, bool is_used) {
    std::vector<Expression> operands;
    for (const Node* argument : node.children) operands.push_back(quoted(*argument));
    const bool has_result = is_used && node.type->kind != Type::Kind::none;
    const Value result =
        has_result ? temporary(api.name, node.type->kind == Type::Kind::pointer) : Value{};
    Statement& statement = emit(Statement::Kind::api, node.token, std::move(operands));
    statement.name = api.name;
    statement.api = api;
    statement.result_is_used = has_result;
    if (has_result) statement.result = result.expression.number;
    return scalar(result.expression);
}

Value Lowering::pass(const Symbol& parameter, const Node& argument) {
    if (parameter.is_reference) return evaluate(argument);
    if (argument.kind == Node::Kind::constant && !parameter.is_changed) return evaluate(argument);
    Value value = allocate(parameter.name, *parameter.type, &parameter);
    initialise(value, *parameter.type, argument);
    return value;
}

Value Lowering::call_function(const Function& declared, const Node& node,
                              std::optional<Value> self) {
    const Function& function = syntax::definition_of(declared);
    const std::string& name = function.name;
    if (function.body == nullptr || name.starts_with("__prelude_")) {
        if (function.is_prelude) return call_prelude(function, node);
        add_gap("undefined-callee", name + " has no definition here, so what it does is unknown",
                node.token);
        if (self && self->owner != nullptr) escaped_.insert(self->owner);
        return call_unknown(node, name, &function);
    }
    // A helper may rightly appear again beneath a lambda that it calls.
    const auto repeats = std::ranges::count(stack_, &function);
    if (repeats > 1 || (repeats == 1 && stack_.back() == &function)) {
        add_gap("recursion", name + " calls itself, which is not followed", node.token);
        return call_unknown(node, name, &function);
    }
    if (stack_.size() > limits::call_depth || frames_.size() > limits::inlined_calls) {
        add_gap("too-many-calls",
                formatted("helpers are followed only {} deep, and through {} calls in all",
                          limits::call_depth, limits::inlined_calls),
                node.token);
        return call_unknown(node, name, &function);
    }

    Frame& frame = frames_.emplace_back(Frame{.function = &function, .call = visible(node.token)});
    for (std::size_t i = 0; i < std::max(node.children.size(), function.parameters.size()); ++i) {
        if (i >= function.parameters.size()) {
            evaluate(*node.children[i]);
        } else {
            const Symbol& parameter = *function.parameters[i];
            frame.names[&parameter] =
                i < node.children.size() ? pass(parameter, *node.children[i]) : scalar({});
        }
    }
    if (!function.is_lambda) {
        frame.self = std::move(self);
    } else if (self && self->frame != nullptr) {
        frame.outer = self->frame;
    } else if (function.first >= frame_->function->first &&
               function.last <= frame_->function->last) {
        frame.outer = frame_;
    }
    lowered_.reached.insert(&function);
    stack_.push_back(&function);
    Frame* const caller = std::exchange(frame_, &frame);
    std::vector<Statement> body = collect([&] {
        frame.top = out_;
        execute(*function.body);
    });
    frame_ = caller;
    stack_.pop_back();

    if (!frame.leaves_early && (function.is_prelude || only_assigns(body))) {
        append(std::move(body));
    } else {
        Statement& statement = emit(Statement::Kind::inlined, node.token);
        statement.name = function.is_lambda ? "lambda" : name;
        statement.body = std::move(body);
    }
    return frame.result.value_or(Value{});
}

Value Lowering::call_unknown(const Node& node, const std::string& name, const Function* function) {
    std::vector<Value> values;
    std::vector<Expression> operands;
    for (const Node* argument : node.children) {
        values.push_back(evaluate(*argument));
        operands.push_back(read(values.back(), *argument->type));
    }
    emit(Statement::Kind::opaque, node.token, std::move(operands)).name = name;
    clobber_arguments(node, function, values);
    return scalar({});
}

/// Forgets the locals that the callee may change through a reference.
void Lowering::clobber_arguments(const Node& node, const Function* function,
                                 const std::vector<Value>& values) {
    for (std::size_t i = 0; function != nullptr && i < values.size(); ++i) {
        if (i >= function->parameters.size() || values[i].kind == Value::Kind::memory) continue;
        const Symbol& parameter = *function->parameters[i];
        if (parameter.is_reference && !parameter.is_const &&
            values[i].kind != Value::Kind::scalar) {
            write(values[i], scalar({}), *parameter.type, node.token);
        }
    }
}

}  // namespace shmemtune::lowering
