#include "source/lower/lowering.h"
#include "support/text.h"

namespace shmemtune::lowering {
namespace {

constexpr std::int64_t most_fields = 512;

Expression load(Expression address) {
    return {.kind = Expression::Kind::load, .operands = {std::move(address)}};
}

Expression displaced(Expression address, std::int64_t offset) {
    return offset == 0 ? address : operation("+", {std::move(address), constant(offset)});
}

Value* find_part(const Value& whole, const std::string& name) {
    if (whole.kind != Value::Kind::record) return nullptr;
    // From the back, as a class hides the fields of its bases.
    for (auto part = whole.parts->rbegin(); part != whole.parts->rend(); ++part) {
        if (part->name == name) return &part->value;
    }
    return nullptr;
}

Value record(std::vector<Part> parts, const void* owner) {
    return {.kind = Value::Kind::record,
            .parts = std::make_shared<std::vector<Part>>(std::move(parts)),
            .owner = owner};
}

}  // namespace

Expression constant(std::int64_t number) {
    return {.kind = Expression::Kind::constant, .number = number};
}

Expression operation(std::string name, std::vector<Expression> operands) {
    return {Expression::Kind::operation, 0, std::move(name), std::move(operands)};
}

Expression pure(std::string name, std::vector<Expression> operands) {
    return {Expression::Kind::pure, 0, std::move(name), std::move(operands)};
}

Expression builtin(std::string name) {
    return {Expression::Kind::builtin, 0, std::move(name)};
}

Expression wrapped(Expression value, const Type& type) {
    const IntegerType& integer = type.integer;
    if (integer.bits == 0 || (integer.bits >= 64 && integer.is_signed)) return value;
    if (value.kind == Expression::Kind::constant && value.wraps.empty()) {
        value.number = integer.wrap(value.number);
        if (value.number >= 0 || integer.is_signed) return value;
    }
    value.wraps.push_back(integer);
    return value;
}

Value scalar(Expression expression) {
    return {Value::Kind::scalar, std::move(expression)};
}

Value memory(Expression address) {
    return {Value::Kind::memory, std::move(address)};
}

Value address_of(const Value& value) {
    if (value.kind == Value::Kind::memory) return scalar(value.expression);
    if (value.kind == Value::Kind::callable) return value;
    Value pointer = record({{"", value}}, nullptr);
    pointer.kind = Value::Kind::pointer;
    return pointer;
}

Value Lowering::object(const std::string& name, const Type& type, Space space,
                       std::int64_t alignment) {
    Variable variable{.name = name, .kind = Variable::Kind::object, .space = space};
    if (type.bytes > 0) variable.bytes = type.bytes;
    variable.alignment = alignment;
    std::vector<Variable>& variables = lowered_.kernel.variables;
    variables.push_back(std::move(variable));
    return memory({Expression::Kind::address, std::ssize(variables) - 1});
}

Value Lowering::temporary(const std::string& name, bool is_pointer) {
    std::vector<Variable>& variables = lowered_.kernel.variables;
    variables.push_back({.name = name, .is_pointer = is_pointer});
    return {Value::Kind::variable, {Expression::Kind::variable, std::ssize(variables) - 1}};
}

Value Lowering::snapshot(const Expression& value, TokenIndex token) {
    if (value.kind == Expression::Kind::constant) return scalar(value);
    const Value copy = temporary("(value)");
    emit(Statement::Kind::assign, token, {value}).result = copy.expression.number;
    return scalar(copy.expression);
}

Value Lowering::allocate(const std::string& name, const Type& type, const void* owner,
                         Variable::Kind kind) {
    const bool is_local = kind == Variable::Kind::local;
    if (type.kind == Type::Kind::array || type.is_union || type.leaves > most_fields ||
        (is_local && escaped_.contains(owner))) {
        // What a parameter holds is the same for the whole grid, which local memory is not.
        return object(name, type, is_local ? Space::local : Space::unknown, type.alignment);
    }
    if (type.kind == Type::Kind::record) {
        std::vector<Part> parts;
        for (const Type::Field& field : type.fields) {
            parts.push_back(
                {field.name, allocate(name + "." + field.name, *field.type, owner, kind)});
        }
        return record(std::move(parts), owner);
    }
    Value value = temporary(name, type.kind == Type::Kind::pointer);
    lowered_.kernel.variables.back().kind = kind;
    value.owner = owner;
    return value;
}

Value Lowering::parameter(const Symbol& symbol) {
    if (symbol.is_reference) {
        const Type pointer{.kind = Type::Kind::pointer};
        return memory(
            allocate(symbol.name, pointer, nullptr, Variable::Kind::parameter).expression);
    }
    Value value = allocate(symbol.name, *symbol.type, &symbol, Variable::Kind::parameter);
    if (!escaped_.contains(&symbol)) return value;
    Value copy = object(symbol.name, *symbol.type, symbol.is_const ? Space::unknown : Space::local,
                        symbol.alignment);
    write(copy, value, *symbol.type, 0);
    return copy;
}

Value Lowering::lookup(const Symbol& symbol) {
    for (Frame* frame = frame_; frame != nullptr; frame = frame->outer) {
        const auto found = frame->names.find(&symbol);
        if (found != frame->names.end()) return found->second;
    }
    const auto found = statics_.find(&symbol);
    if (found != statics_.end()) return found->second;
    return statics_[&symbol] = static_storage(symbol);
}

Value Lowering::static_storage(const Symbol& symbol) {
    if (symbol.is_prelude &&
        is_one_of(symbol.name, {"threadIdx", "blockIdx", "blockDim", "gridDim"})) {
        std::vector<Part> parts;
        for (const char* axis : {"x", "y", "z"}) {
            parts.push_back({axis, scalar(builtin(symbol.name + "." + axis))});
        }
        return record(std::move(parts), nullptr);
    }
    Kernel& kernel = lowered_.kernel;
    switch (symbol.storage) {
        case Symbol::Storage::automatic:
            // A template's parameter, or what a lambda captured on the host.
            return parameter(symbol);
        case Symbol::Storage::global:
            if (symbol.is_const && symbol.initial != nullptr &&
                syntax::bare(*symbol.initial).kind == Node::Kind::constant) {
                return evaluate(*symbol.initial);
            }
            return object(symbol.name, *symbol.type,
                          symbol.is_in_constant_memory ? Space::unknown : Space::global,
                          symbol.alignment);
        case Symbol::Storage::shared:
            kernel.static_shared_bytes += -kernel.static_shared_bytes & (symbol.alignment - 1);
            kernel.static_shared_bytes += symbol.type->bytes;
            return object(symbol.name, *symbol.type, Space::shared, symbol.alignment);
        case Symbol::Storage::dynamic_shared: break;
    }
    Value value = object(symbol.name, *symbol.type, Space::shared, symbol.alignment);
    kernel.variables.back().is_dynamic_shared = kernel.uses_dynamic_shared = true;
    return value;
}

Value Lowering::dereference(const Value& pointer, const Type& type) {
    if (pointer.kind == Value::Kind::pointer) return pointer.parts->front().value;
    if (pointer.kind == Value::Kind::callable) return pointer;
    return memory(read(pointer, type));
}

Value Lowering::part_of(const Value& whole, const std::string& name, std::int64_t offset) {
    if (const Value* part = find_part(whole, name)) return *part;
    if (whole.kind == Value::Kind::memory) {
        if (offset >= 0) return memory(displaced(whole.expression, offset));
        return memory(operation("+", {whole.expression, pure("offset of " + name)}));
    }
    if (whole.kind == Value::Kind::scalar && whole.expression.kind == Expression::Kind::constant) {
        return whole;  // All of it was set to zero.
    }
    Value part = scalar(pure("." + name, {read(whole, {})}));
    part.owner = whole.owner;
    return part;
}

Expression Lowering::read(const Value& value, const Type& type) {
    switch (value.kind) {
        case Value::Kind::scalar:
        case Value::Kind::variable: return value.expression;
        case Value::Kind::memory:
            return type.kind == Type::Kind::array ? value.expression : load(value.expression);
        case Value::Kind::callable: return pure("address of " + value.callee->name);
        case Value::Kind::record: {
            std::vector<Expression> parts;
            for (const Part& part : *value.parts) parts.push_back(read(part.value, {}));
            return pure("record", std::move(parts));
        }
        case Value::Kind::pointer: break;
    }
    const Value& target = value.parts->front().value;
    if (target.owner != nullptr) escaped_.insert(target.owner);
    const Value copy = object("(temporary)", {}, Space::local, 1);
    write(copy, target, {}, 0);
    return copy.expression;
}

void Lowering::write(const Value& target, const Value& value, const Type& type, TokenIndex token) {
    switch (target.kind) {
        case Value::Kind::variable: {
            Expression stored = read(value, type);
            emit(Statement::Kind::assign, token, {std::move(stored)}).result =
                target.expression.number;
            return;
        }
        case Value::Kind::memory: {
            Expression stored =
                value.kind == Value::Kind::memory ? load(value.expression) : read(value, type);
            emit(Statement::Kind::store, token, {target.expression, std::move(stored)}).bytes =
                type.bytes;
            return;
        }
        case Value::Kind::record:
            for (const Type::Field& field : type.fields) {
                if (const Value* part = find_part(target, field.name)) {
                    write(*part, part_of(value, field.name, field.offset), *field.type, token);
                }
            }
            if (type.kind != Type::Kind::record) {
                for (const Part& part : *target.parts) write(part.value, scalar({}), {}, token);
            }
            return;
        case Value::Kind::pointer:
            // It was taken to point at one local for good.
            if (target.parts->front().value.owner != nullptr) {
                escaped_.insert(target.parts->front().value.owner);
                return;
            }
            [[fallthrough]];
        case Value::Kind::scalar:
        case Value::Kind::callable:
            if (target.owner != nullptr) escaped_.insert(target.owner);
    }
}

/// Like write, but for a first value, which may be one that no variable can hold.
void Lowering::bind(Value& slot, const Value& value, const Type& type, TokenIndex token) {
    if (slot.kind != Value::Kind::memory &&
        (value.kind == Value::Kind::pointer || value.kind == Value::Kind::callable)) {
        const void* owner = slot.owner;
        slot = value;
        slot.owner = owner;
    } else if (slot.kind == Value::Kind::record && value.kind == Value::Kind::record) {
        for (const Type::Field& field : type.fields) {
            if (Value* part = find_part(slot, field.name)) {
                bind(*part, part_of(value, field.name, field.offset), *field.type, token);
            }
        }
    } else {
        write(slot, value, type, token);
    }
}

void Lowering::initialise(Value& slot, const Type& type, const Node& from) {
    if (from.kind == Node::Kind::construct) {
        call_function(*from.function, from, slot);
    } else if (from.kind == Node::Kind::list) {
        initialise_list(slot, type, from);
    } else if (type.kind != Type::Kind::array && from.type->kind == Type::Kind::array) {
        write(slot, scalar(number(from)), type, from.token);
    } else {
        bind(slot, evaluate(from), type, from.token);
    }
}

void Lowering::initialise_field(Value& whole, const Type::Field& field, const Node& from) {
    Value place = part_of(whole, field.name, field.offset);
    Value* part = find_part(whole, field.name);
    Value& slot = part != nullptr ? *part : place;
    if (field.is_reference) {
        bind(slot, address_of(evaluate(from)), *field.type, from.token);
    } else {
        initialise(slot, *field.type, from);
    }
}

void Lowering::initialise_list(Value& slot, const Type& type, const Node& list) {
    const bool is_array = type.kind == Type::Kind::array && slot.kind == Value::Kind::memory;
    if (!is_array && list.names.empty()) {
        if (list.children.empty() && type.kind == Type::Kind::record) return;
        std::vector<Expression> parts;
        for (const Node* child : list.children) parts.push_back(number(*child));
        if (parts.empty()) parts.push_back(constant(0));
        write(slot, scalar(parts.size() == 1 ? parts[0] : pure("list", parts)), type, list.token);
        return;
    }
    for (std::size_t i = 0; i < list.children.size(); ++i) {
        const Node& child = *list.children[i];
        if (is_array) {
            const std::int64_t offset = static_cast<std::int64_t>(i) * type.element->bytes;
            Value element = memory(displaced(slot.expression, offset));
            initialise(element, *type.element, child);
            continue;
        }
        const std::string name = i < list.names.size() ? list.names[i] : "";
        const auto field = std::ranges::find(type.fields, name, &Type::Field::name);
        if (field != type.fields.end()) {
            initialise_field(slot, *field, child);
        } else {
            initialise(slot, *child.type, child);
        }
    }
}

}  // namespace shmemtune::lowering
