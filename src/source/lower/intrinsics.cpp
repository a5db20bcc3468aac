#include "source/lower/lowering.h"
#include "support/text.h"

namespace shmemtune::lowering {
namespace {

using Operands = std::vector<Expression>;

bool is_constant(const Expression& value, std::int64_t number) {
    return value.kind == Expression::Kind::constant && value.number == number;
}

/// The intrinsic that a function of the prelude stands for, by how its name starts.
std::string intrinsic_name(std::string_view function) {
    static constexpr std::pair<std::string_view, std::string_view> names[] = {
        {"__syncthreads_", "block-vote"},
        {"__syncthreads", "syncthreads"},
        {"__syncwarp", "syncwarp"},
        {"__threadfence", "threadfence"},
        {"__barrier_sync", "named-barrier"},
        {"__prelude_grid_sync", "grid-sync"},
        {"__prelude_proxy_fence", "proxy-fence"},
        {"__prelude_elect", "elect"},
        {"__prelude_other_sync", "asm"},
        {"atomic", "atomic"},
        {"__atomic_", "atomic"},
        {"__nv_atomic_", "atomic"},
        {"__shfl_sync", "shuffle"},
        {"__shfl", "shuffle-other"},
        {"__match_", "shuffle-other"},
        {"__all_sync", "vote"},
        {"__any_sync", "vote"},
        {"__ballot_sync", "vote"},
        {"__reduce_", "vote"},
        {"__trap", "trap"},
        {"__builtin_trap", "trap"},
        {"__assert_fail", "trap"},
        {"abort", "trap"}};
    for (const auto& [start, name] : names) {
        if (function.starts_with(start)) return std::string(name);
    }
    return {};
}

/// Whether an atomic function or instruction hands each caller another number.
bool counts(std::string_view atomic) {
    return std::ranges::any_of(std::array{"add", "sub", "inc", "dec"},
                               [&](const char* step) { return icontains(atomic, step); });
}

std::optional<Expression> special_register(std::string_view operand) {
    static constexpr std::pair<std::string_view, std::string_view> names[] = {
        {"tid.", "threadIdx."},
        {"ntid.", "blockDim."},
        {"ctaid.", "blockIdx."},
        {"nctaid.", "gridDim."},
        {"laneid", "laneid"}};
    if (!operand.starts_with('%') && !operand.starts_with('$')) return std::nullopt;
    operand = trim(operand, "%$");
    for (const auto& [ptx, cuda] : names) {
        if (!operand.starts_with(ptx)) continue;
        return builtin(std::string(cuda) + std::string(operand.substr(ptx.size())));
    }
    return std::nullopt;
}

/// Such as "%1", "[%0+16]", "{%1,%2}", "32" or "%%laneid".
Expression ptx_value(std::string_view operand, const Operands& arguments) {
    if (operand.starts_with('{')) {
        Operands parts;
        for (auto part : words(operand, "{},")) parts.push_back(ptx_value(part, arguments));
        return pure("record", std::move(parts));
    }
    operand = trim(operand, "[]");
    if (const std::size_t plus = operand.find('+'); plus != std::string_view::npos) {
        return operation("+", {ptx_value(operand.substr(0, plus), arguments),
                               ptx_value(operand.substr(plus + 1), arguments)});
    }
    if (const auto special = special_register(operand)) return *special;
    if (const auto number = parse_count(operand)) return constant(*number);
    const std::optional<std::size_t> index = ptx_argument(operand);
    return index && *index < arguments.size() ? arguments[*index] : Expression{};
}

}  // namespace

Value Lowering::intrinsic(std::string name, TokenIndex token, Operands operands, bool has_result) {
    const Value result = has_result ? temporary(name) : Value{};
    Statement& statement = emit(Statement::Kind::intrinsic, token, std::move(operands));
    statement.name = std::move(name);
    statement.result_is_used = has_result;
    if (has_result) statement.result = result.expression.number;
    return scalar(result.expression);
}

Value Lowering::call_prelude(const Function& function, const Node& node) {
    std::string_view name = function.name;
    std::vector<Value> values;
    Operands operands;
    bool reads_memory = false;
    for (const Node* argument : node.children) {
        values.push_back(evaluate(*argument));
        operands.push_back(wrapped(read(values.back(), *argument->type), *argument->type));
        operands.back().text = syntax::text_of(unit_, *argument);
        reads_memory |= argument->type->kind == Type::Kind::pointer;
    }
    const bool has_result = function.result->kind != Type::Kind::none;
    if (std::string kind = intrinsic_name(name); !kind.empty()) {
        if (kind == "block-vote") intrinsic("syncthreads", node.token);
        if ((kind == "vote" || kind.starts_with("shuffle")) && name.ends_with("_sync") &&
            operands.size() >= 2) {
            // Only a whole warp is sure to get one answer.
            if (operands.size() > 3 && !is_constant(operands[3], 32)) kind = "shuffle-other";
            Expression mask = std::move(operands.front());
            operands.erase(operands.begin());
            operands.resize(std::min<std::size_t>(operands.size(), 2));
            if (mask.kind != Expression::Kind::constant) operands.push_back(std::move(mask));
        }
        const bool is_understood = kind == "atomic" ? counts(name) : !name.starts_with("__match_");
        return intrinsic(kind, node.token, std::move(operands), has_result && is_understood);
    }
    if (name.starts_with("__builtin_")) name.remove_prefix(10);
    if (is_one_of(name, {"expect", "assume_aligned"}) && !operands.empty()) return values[0];
    if (is_one_of(name, {"memcpy", "memmove", "memset"}) && operands.size() == 3) {
        const Type moved{
            .bytes = operands[2].kind == Expression::Kind::constant ? operands[2].number : 0};
        write(memory(operands[0]), name == "memset" ? values[1] : memory(operands[1]), moved,
              node.token);
        return scalar(operands[0]);
    }
    if (is_one_of(name, {"__prelude_min", "__prelude_max"}) &&
        function.result->kind != Type::Kind::real) {
        return scalar(operation(std::string(name.substr(name.size() - 3)), std::move(operands)));
    }
    clobber_arguments(node, &function, values);
    // With no operand it reads some state, as clock() does.
    if (operands.empty() || reads_memory || node.object != nullptr || name == "malloc") {
        return scalar({});
    }
    return scalar(pure(std::string(name), std::move(operands)));
}

void Lowering::assembly(const Node& node) {
    std::vector<Value> values;
    Operands arguments;
    for (const Node* child : node.children) {
        values.push_back(evaluate(*child));
        arguments.push_back(read(values.back(), *child->type));
        arguments.back().text = syntax::text_of(unit_, *child);
    }
    const auto outputs = static_cast<std::size_t>(node.number);
    std::vector<Value> results(outputs);
    const std::vector<PtxInstruction> instructions = ptx_instructions(node.name);
    bool is_understood = true;
    std::optional<Value> elected;
    for (const PtxInstruction& ptx : instructions) {
        const std::optional<Value> result = instruction(ptx, node, arguments);
        if (ptx.opcode.starts_with("elect")) elected = result;
        is_understood = is_understood && result;
        if (!result || ptx.operands.empty() || instructions.size() > 1) continue;
        for (const std::string_view part : words(ptx.operands[0], "{},")) {
            const std::optional<std::size_t> output = ptx_argument(part);
            if (!output || *output >= outputs) continue;
            results[*output] = part.size() == ptx.operands[0].size()
                                   ? *result
                                   : scalar(pure("part", {result->expression, constant(*output)}));
        }
    }
    // The usual form turns elect's predicate into its last output with selp or a guarded mov.
    if (elected && outputs > 0) {
        const PtxInstruction& last = instructions.back();
        const auto output = last.operands.empty() ? std::nullopt : ptx_argument(last.operands[0]);
        if (output && *output < outputs && last.operands.size() > 1 && last.operands[1] == "1") {
            results[*output] = *elected;
        }
    } else if (!is_understood) {
        intrinsic("asm", node.token, arguments);
    }
    for (std::size_t i = 0; i < outputs; ++i) {
        write(values[i], results[i], *node.children[i]->type, node.token);
    }
}

/// The value of its first operand. None for an instruction that is not modelled.
std::optional<Value> Lowering::instruction(const PtxInstruction& ptx, const Node& node,
                                           const Operands& arguments) {
    const std::string& opcode = ptx.opcode;
    const std::string_view stem = std::string_view(opcode).substr(0, opcode.find('.'));
    Operands operands;
    for (const std::string& operand : ptx.operands)
        operands.push_back(ptx_value(operand, arguments));
    if (stem == "exit")
        add_gap("ptx-exit", "which threads `exit` ends is not followed", node.token);
    if (ptx.is_predicated) {
        if (stem != "st") return std::nullopt;
        PtxInstruction always = ptx;
        always.is_predicated = false;
        emit_branch({}, node.token, collect([&] { instruction(always, node, arguments); }));
        return Value{};
    }
    if (stem == "bar" || stem == "barrier") {
        if (contains(opcode, ".warp")) return intrinsic("syncwarp", node.token, operands);
        if (contains(opcode, ".cluster")) return std::nullopt;
        const bool is_whole_block = operands.size() <= 1 && !contains(opcode, ".arrive");
        return intrinsic(is_whole_block ? "syncthreads" : "named-barrier", node.token, operands);
    }
    if (opcode.starts_with("fence.proxy.async")) return intrinsic("proxy-fence", node.token);
    if (stem == "membar" ||
        (stem == "fence" && !contains(opcode, ".proxy") && !contains(opcode, ".mbarrier_init"))) {
        return intrinsic("threadfence", node.token);
    }
    if (stem == "elect") return intrinsic("elect", node.token, {}, /*has_result=*/true);
    if (stem == "trap") return intrinsic("trap", node.token);
    if (operands.size() < 2) return std::nullopt;
    if (stem == "mov" || stem == "cvta") return scalar(operands[1]);
    if (stem == "ld") {
        Expression value = read(memory(operands[1]), {});
        for (const char* polling : {".volatile", ".relaxed", ".acquire"}) {
            if (contains(opcode, polling)) value.name = "volatile";
        }
        return snapshot(value, node.token);
    }
    if (stem == "st") {
        write(memory(operands[0]), scalar(operands[1]), {.bytes = ptx_access_bytes(opcode)},
              node.token);
        return Value{};
    }
    if (stem == "red") return intrinsic("atomic", node.token, operands);
    if (stem == "atom") {
        return intrinsic("atomic", node.token, {operands.begin() + 1, operands.end()},
                         counts(opcode));
    }
    return std::nullopt;
}

}  // namespace shmemtune::lowering
