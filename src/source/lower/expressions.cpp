#include "source/lower/lowering.h"
#include "support/text.h"

namespace shmemtune::lowering {
namespace {

using Kind = Node::Kind;

bool is_address(const Type& type) {
    return type.kind == Type::Kind::pointer || type.kind == Type::Kind::array;
}

Expression element_size(const Type& pointer) {
    if (pointer.element == nullptr || pointer.element->kind == Type::Kind::none) return constant(1);
    return pointer.element->bytes > 0 ? constant(pointer.element->bytes) : pure("element size");
}

Expression scaled(const char* op, Expression count, const Type& pointer) {
    Expression size = element_size(pointer);
    if (size.kind == Expression::Kind::constant && size.number == 1) return count;
    if (size.kind == Expression::Kind::constant && count.kind == Expression::Kind::constant) {
        return constant(*syntax::fold(op, count.number, size.number));
    }
    return operation(op, {std::move(count), std::move(size)});
}

Expression arithmetic(const std::string& op, Expression left, const Type& left_type,
                      Expression right, const Type& right_type) {
    if (left_type.kind == Type::Kind::real || right_type.kind == Type::Kind::real) {
        return pure(op, {std::move(left), std::move(right)});
    }
    if (op == "-" && is_address(left_type) && is_address(right_type)) {
        return scaled("/", operation(op, {std::move(left), std::move(right)}), left_type);
    }
    const bool has_address = is_address(left_type) || is_address(right_type);
    if (has_address || !is_one_of(op, {"+", "-", "*", "<<", "&", "^"})) {
        left = wrapped(std::move(left), left_type);
        right = wrapped(std::move(right), right_type);
    }
    if ((op == "+" || op == "-") && is_address(left_type)) {
        return operation(op, {std::move(left), scaled("*", std::move(right), left_type)});
    }
    if (op == "+" && is_address(right_type)) {
        return operation(op, {std::move(right), scaled("*", std::move(left), right_type)});
    }
    return operation(op, {std::move(left), std::move(right)});
}

Expression truth(Expression value) {
    return operation("!=", {std::move(value), constant(0)});
}

/// They assign only variables made for them, so running them when C would not changes nothing.
bool is_harmless(const std::vector<Statement>& effects, std::size_t older_variables) {
    return std::ranges::all_of(effects, [&](const Statement& statement) {
        if (statement.kind == Statement::Kind::api) {
            return statement.api->operation == ApiOperation::query && statement.operands.empty();
        }
        return statement.kind == Statement::Kind::assign && *statement.result >= older_variables;
    });
}

}  // namespace

Value Lowering::evaluate(const Node& node) {
    const auto child = [&](std::size_t i) -> const Node& { return *node.children[i]; };
    switch (node.kind) {
        case Kind::constant:
        case Kind::literal: {
            Expression value = node.kind == Kind::constant ? constant(node.number)
                                                           : pure(syntax::text_of(unit_, node));
            value.uses_sizeof = node.uses_sizeof;
            return scalar(std::move(value));
        }
        case Kind::symbol: return lookup(*node.symbol);
        case Kind::function: return {.kind = Value::Kind::callable, .callee = &node};
        case Kind::self:
            for (const Frame* frame = frame_; frame != nullptr; frame = frame->outer) {
                if (frame->self) return address_of(*frame->self);
            }
            return scalar(pure("this"));
        case Kind::member: return member(node);
        case Kind::index: {
            Expression base = number(child(0));
            if (!is_address(*child(0).type)) {
                const Type unknown_pointer{.kind = Type::Kind::pointer, .element = node.type};
                return memory(
                    arithmetic("+", base, unknown_pointer, number(child(1)), *child(1).type));
            }
            return memory(arithmetic("+", base, *child(0).type, number(child(1)), *child(1).type));
        }
        case Kind::dereference: return dereference(evaluate(child(0)), *child(0).type);
        case Kind::address: return address_of(evaluate(child(0)));
        case Kind::cast: return cast(node);
        case Kind::unary:
            if (child(0).type->kind == Type::Kind::real) {
                return scalar(pure(node.name, {number(child(0))}));
            }
            return scalar(operation(node.name, {number(child(0))}));
        case Kind::binary: return binary(node);
        case Kind::assign:
        case Kind::increment: return assign(node, /*is_used=*/true);
        case Kind::conditional: return conditional(node);
        case Kind::call: return call(node, /*is_used=*/true);
        case Kind::construct:
        case Kind::list: {
            Value value = allocate("(" + node.type->name + ")", *node.type, &node);
            initialise(value, *node.type, node);
            if (node.type->destructor)
                frame_->temporaries.emplace_back(node.type->destructor, value);
            return value;
        }
        case Kind::lambda: return lambda(node);
        case Kind::block: return block(node, /*is_value=*/true);
        case Kind::unknown:
        case Kind::error: return unfollowed(node);
        default: execute(node); return scalar({});
    }
}

Expression Lowering::number(const Node& node) {
    return read(evaluate(node), *node.type);
}

Expression Lowering::quoted(const Node& node) {
    const Value value = evaluate(node);
    // A tile call's tensor stands for its data.
    const bool is_tensor = node.type->name == "Tensor" && !node.type->fields.empty();
    Expression result = is_tensor ? read(part_of(value, node.type->fields[0].name, 0), {})
                                  : read(value, *node.type);
    if (node.type->integer.bits < 64) result = wrapped(std::move(result), *node.type);
    result.text = syntax::text_of(unit_, node);
    return result;
}

Value Lowering::member(const Node& node) {
    const Value part = part_of(evaluate(*node.children[0]), node.name, node.number);
    return node.is_reference ? dereference(part, {}) : part;
}

Value Lowering::cast(const Node& node) {
    const Node& operand = *node.children[0];
    const Type::Kind from = operand.type->kind;
    const Type::Kind to = node.type->kind;
    Value value = evaluate(operand);
    if (value.kind == Value::Kind::callable || to == Type::Kind::none) return value;
    if (value.kind == Value::Kind::record && to != Type::Kind::boolean) return value;
    if (value.kind == Value::Kind::pointer && to == Type::Kind::boolean) return scalar(constant(1));
    Expression result = read(value, *operand.type);
    if (result.kind == Expression::Kind::load && !node.name.empty()) result.name = node.name;
    if (from == Type::Kind::real && to != Type::Kind::real) {
        return scalar(pure("convert", {std::move(result)}));
    }
    if (to != Type::Kind::integer || node.type->integer.bits > operand.type->integer.bits) {
        result = wrapped(std::move(result), *operand.type);
    }
    return scalar(to == Type::Kind::boolean && from != to ? truth(std::move(result)) : result);
}

Value Lowering::binary(const Node& node) {
    const Node& left = *node.children[0];
    const Node& right = *node.children[1];
    if (node.name == ",") {
        execute(left);
        return evaluate(right);
    }
    if (node.name == "&&" || node.name == "||") return logical(node);
    if (node.name.ends_with('*') && node.name != "*") return unfollowed(node);
    Expression first = number(left);
    return scalar(arithmetic(node.name, std::move(first), *left.type, number(right), *right.type));
}

Value Lowering::logical(const Node& node) {
    const Expression left = quoted(*node.children[0]);
    const std::size_t older_variables = lowered_.kernel.variables.size();
    Expression right;
    std::vector<Statement> effects = collect([&] { right = number(*node.children[1]); });
    if (!is_harmless(effects, older_variables)) {
        const Value result = temporary("(" + node.name + ")");
        write(result, scalar(truth(left)), {}, node.token);
        for (Statement& last :
             collect([&] { write(result, scalar(truth(right)), {}, node.token); })) {
            effects.push_back(std::move(last));
        }
        Expression test = node.name == "&&" ? left : operation("!", {left});
        test.text = node.name == "&&" ? left.text : "!(" + left.text + ")";
        emit_branch(std::move(test), node.token, std::move(effects));
        return scalar(result.expression);
    }
    append(std::move(effects));
    return scalar(operation(node.name, {left, std::move(right)}));
}

Value Lowering::assign(const Node& node, bool is_used) {
    const Node& left = *node.children[0];
    const bool is_step = node.kind == Kind::increment;
    Value value = is_step ? scalar(constant(1)) : evaluate(*node.children[1]);
    const Type right_type = is_step ? Type{}
                                    : Type{.kind = node.children[1]->type->kind,
                                           .integer = node.children[1]->type->integer};
    if (right_type.kind == Type::Kind::array && left.type->kind != Type::Kind::array) {
        value = scalar(read(value, right_type));
    }
    Value target = evaluate(left);
    Value result = target;
    if (!node.name.empty()) {
        const Expression old = read(target, *left.type);
        if (is_step && node.number == 1 && is_used) result = snapshot(old, node.token);
        value = scalar(arithmetic(node.name, old, *left.type, read(value, right_type), right_type));
        if (left.type->kind == Type::Kind::boolean) value = scalar(truth(value.expression));
    }
    write(target, value, *left.type, node.token);
    return result;
}

Value Lowering::conditional(const Node& node) {
    Expression test = quoted(*node.children[0]);
    if (test.kind == Expression::Kind::constant) {
        return evaluate(*node.children[test.number != 0 ? 1 : 2]);
    }
    const std::size_t older_variables = lowered_.kernel.variables.size();
    Value values[2];
    std::vector<Statement> effects[2];
    bool is_simple = node.type->kind != Type::Kind::record;
    for (std::size_t i = 0; i < 2; ++i) {
        effects[i] = collect([&] { values[i] = evaluate(*node.children[i + 1]); });
        is_simple = is_simple && is_harmless(effects[i], older_variables);
    }
    if (is_simple) {
        for (std::vector<Statement>& side : effects) append(std::move(side));
        if (values[0].kind == Value::Kind::memory && values[1].kind == Value::Kind::memory &&
            node.children[1]->type == node.children[2]->type) {
            return memory(operation("?:", {test, values[0].expression, values[1].expression}));
        }
        Value result = scalar(operation("?:", {test, read(values[0], *node.children[1]->type),
                                               read(values[1], *node.children[2]->type)}));
        // Should it be written through, both sides go to memory in turn.
        result.owner = values[0].owner != nullptr ? values[0].owner : values[1].owner;
        return result;
    }
    Value result = allocate("(?:)", *node.type, &node);
    for (std::size_t i = 0; i < 2 && node.type->kind != Type::Kind::none; ++i) {
        for (Statement& last : collect([&] { write(result, values[i], *node.type, node.token); })) {
            effects[i].push_back(std::move(last));
        }
    }
    emit_branch(std::move(test), node.token, std::move(effects[0]), std::move(effects[1]));
    return result;
}

Value Lowering::lambda(const Node& node) {
    Frame& closure = frames_.emplace_back(Frame{.outer = frame_});
    for (const Node* capture : node.children) {
        const Node& source = capture->children.empty() ? *capture : *capture->children[0];
        if (source.kind == Kind::declare) continue;
        if (capture->kind == Kind::declare && capture->symbol->is_reference) {
            closure.names[capture->symbol] = evaluate(source);
        } else if (capture->kind == Kind::declare || capture->symbol->is_changed) {
            Value copy = allocate(capture->symbol->name, *capture->symbol->type, capture);
            initialise(copy, *capture->symbol->type, source);
            closure.names[capture->symbol] = copy;
        }
    }
    return {.kind = Value::Kind::callable, .callee = &node, .frame = &closure};
}

Value Lowering::unfollowed(const Node& node) {
    for (const Node* child : node.children) evaluate(*child);
    if (node.kind == Kind::error) {
        emit(Statement::Kind::opaque, node.token).name = "error";
        if (lowered_.first_error == 0) lowered_.first_error = visible(node.token);
    }
    return scalar({});
}

}  // namespace shmemtune::lowering
