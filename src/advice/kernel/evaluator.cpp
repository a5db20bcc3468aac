#include "advice/kernel/evaluator.h"

#include "support/format.h"

namespace shmemtune::symbolic {
namespace {

constexpr std::int64_t least_donation = 1024;

Space space_of(Value address) {
    return address->pointer() ? address->pointer()->space : Space::unknown;
}

/// Of what the address holds: one address names other memory in each CTA, or in each thread.
Uniformity level_at(Value address) {
    const Space space = space_of(address);
    return std::max(address->level(), space == Space::local    ? Uniformity::unknown
                                      : space == Space::shared ? Uniformity::cta
                                                               : Uniformity::grid);
}

std::optional<Uniformity> ticket_in(Value value) {
    for (const Term& term : value->terms) {
        if (term.atom->ticket_of) return term.atom->ticket_of;
    }
    return std::nullopt;
}

}  // namespace

Evaluator::Evaluator(const Kernel& kernel, Launch& launch, Algebra& algebra)
    : kernel_(kernel), launch_(launch), algebra_(algebra), at_entry_(kernel.variables.size()) {
    define_builtins();
    for (std::size_t index = 0; index < at_entry_.size(); ++index) define_variable(index);
}

void Evaluator::define_builtins() {
    const auto threads = static_cast<std::int64_t>(algebra_.threads());
    const auto define = [&](std::string_view name, std::size_t axis, Atom atom) {
        atom.operation = name;
        atom.text = formatted("{}.{}", name, "xyz"[axis]);
        return builtins_[atom.text] = algebra_.fresh(atom);
    };
    linear_index_ = algebra_.per_thread([](std::size_t thread) { return thread; });
    builtins_["laneid"] =
        algebra_.per_thread([](std::size_t thread) { return thread % warp_size; });
    Value stride = algebra_.constant(1);
    Value flattened = algebra_.constant(0);
    for (std::size_t axis = 0; axis < launch_.grid.size(); ++axis) {
        const auto blocks = launch_.grid[axis];
        const auto size = launch_.block[axis];
        define(
            "gridDim", axis,
            {.level = Uniformity::grid, .range = {blocks.value_or(1), blocks.value_or(endless)}});
        define("blockIdx", axis,
               {.level = Uniformity::cta,
                .range = {0, blocks ? *blocks - 1 : endless},
                .block_axis = axis});
        const Value extent = define("blockDim", axis,
                                    {.level = Uniformity::grid,
                                     .range = {size.value_or(1), size.value_or(threads)},
                                     .counts_whole_warps = axis == 0});
        Value index = define("threadIdx", axis, {.range = {0, size.value_or(threads) - 1}});
        const bool is_last = std::all_of(launch_.block.begin() + axis + 1, launch_.block.end(),
                                         [](const auto& later) { return later == 1; });
        if (stride->number() && (size || is_last)) {
            index = algebra_.apply("/", {linear_index_, stride});
            if (size) index = algebra_.apply("%", {index, extent});
            builtins_[formatted("threadIdx.{}", "xyz"[axis])] = index;
        }
        flattened = algebra_.add(flattened, algebra_.multiply(index, stride));
        stride = algebra_.multiply(stride, extent);
    }
    if (!flattened->terms.empty()) flattened_index_ = flattened;
}

void Evaluator::define_variable(std::size_t index) {
    const Variable& variable = kernel_.variables[index];
    if (variable.kind == Variable::Kind::local) return;
    Atom atom{.level = Uniformity::grid, .text = variable.name};
    if (variable.kind == Variable::Kind::object) {
        atom.text = formatted("&{}#{}", variable.name, index);
        atom.multiple = power_of_two_in(std::max<std::int64_t>(variable.alignment, 1));
        atom.space = variable.space;
    } else if (variable.is_pointer) {
        atom.space = Space::global;
    }
    atom.is_pointer = variable.is_pointer || variable.kind == Variable::Kind::object;
    if (atom.is_pointer) atom.base = index;
    if (launch_.arguments.contains(index))
        atom.range = {launch_.arguments[index], launch_.arguments[index]};
    at_entry_[index] = algebra_.fresh(std::move(atom));
    if (!variable.is_dynamic_shared) return;
    if (!dynamic_shared_) dynamic_shared_ = at_entry_[index];
    at_entry_[index] = dynamic_shared_;
}

Value Evaluator::with_linear_index(Value value) {
    if (!flattened_index_) return value;
    const auto is_present = [&](const Term& term) { return includes(value->terms, term); };
    if (!std::ranges::all_of(flattened_index_->terms, is_present)) return value;
    return algebra_.add(algebra_.add(value, flattened_index_, -1), linear_index_);
}

Value Evaluator::evaluate(const Expression& expression, Values& values, const Threads& threads) {
    Value value = unwrapped(expression, values, threads);
    for (const IntegerType type : expression.wraps) value = algebra_.wrap(value, type);
    return algebra_.among(value, threads);
}

Value Evaluator::unwrapped(const Expression& expression, Values& values, const Threads& threads) {
    std::vector<Value> operands;
    for (const Expression& operand : expression.operands)
        operands.push_back(evaluate(operand, values, threads));
    switch (expression.kind) {
        case Expression::Kind::constant: return algebra_.constant(expression.number);
        case Expression::Kind::variable: {
            Value& value = values.at(expression.number);
            if (!value) value = algebra_.fresh({});
            return algebra_.among(value, threads);
        }
        case Expression::Kind::address:
            if (const Value address = at_entry_.at(expression.number)) return address;
            break;
        case Expression::Kind::builtin:
            if (!builtins_.contains(expression.name)) break;
            return algebra_.among(builtins_[expression.name], threads);
        case Expression::Kind::operation:
            return algebra_.among(with_linear_index(algebra_.apply(expression.name, operands)),
                                  threads);
        case Expression::Kind::load:  // What is polled may change between two threads' loads.
            if (expression.name == "volatile" && !shared_tickets_.contains(operands.at(0))) break;
            return load(operands.at(0));
        case Expression::Kind::pure:
            // With no operands it is a literal, which need not equal the next of its name.
            if (operands.empty()) return algebra_.fresh({.level = Uniformity::grid});
            return algebra_.derived({"pure " + expression.name, operands, Uniformity::grid});
        case Expression::Kind::unknown: break;
    }
    return algebra_.fresh({});
}

Value Evaluator::load(Value address) {
    if (shared_tickets_.contains(address)) return shared_tickets_[address];
    return algebra_.fresh({.level = level_at(address)});
}

void Evaluator::store(Value address, Value value) {
    shared_tickets_.erase(address);
    if (space_of(address) != Space::shared || address->level() > Uniformity::cta) return;
    // One thread draws a ticket, or tests it, and tells its CTA through shared memory.
    const Atom* test = value->only_atom();
    const bool is_test = test && test->operation == "==";
    if (ticket_in(is_test ? test->operands[0] : value) != Uniformity::grid) return;
    const Value ticket = algebra_.fresh({.level = Uniformity::cta, .ticket_of = Uniformity::grid});
    shared_tickets_[address] = is_test ? algebra_.apply("!", {ticket}) : ticket;
}

Value Evaluator::shuffle(Value value, Value lane) {
    if (value->level() <= Uniformity::warp) return value;
    if (lane->terms.empty() && value->level_of_terms() <= Uniformity::warp) {
        const Value gathered = algebra_.per_thread([&](std::size_t thread) {
            const std::size_t source = thread - thread % warp_size +
                                       static_cast<std::size_t>(lane->at(thread)) % warp_size;
            return value->at(source < algebra_.threads() ? source : thread);
        });
        return algebra_.add(algebra_.of({.terms = value->terms}), gathered);
    }
    return algebra_.fresh({.level = std::max(lane->level(), Uniformity::warp),
                           .is_pointer = value->pointer() != nullptr,
                           .space = space_of(value),
                           .ticket_of = lane->number() ? ticket_in(value) : std::nullopt});
}

Value Evaluator::result_of(const ApiFunction& api, const std::vector<Value>& operands) {
    Atom atom{api.name, operands, Uniformity::grid};
    std::vector<std::string> texts;
    for (const Value operand : operands) texts.push_back(operand->text());
    atom.text = formatted("{}({})", api.name, join(texts, ", "));
    if (api.operation == ApiOperation::ask_smem) {
        atom.range.least = least_donation;
    } else if (api.operation == ApiOperation::pointer) {
        atom.is_pointer = true;
        atom.space = Space::global;
    } else if (api.operation == ApiOperation::query && contains(api.name, "_pe")) {
        // A team that the PE is not in gives -1.
        if (operands.empty()) atom.range.least = api.name.ends_with("n_pes") ? 1 : 0;
    } else {
        return algebra_.fresh({});
    }
    return algebra_.derived(std::move(atom));
}

Value Evaluator::result_of(const Statement& statement, const std::vector<Value>& operands) {
    if (statement.api) return result_of(*statement.api, operands);
    if (statement.kind != Statement::Kind::intrinsic) return algebra_.fresh({});
    // Lanes that give different masks get different answers.
    const std::size_t mask = statement.name == "vote" ? 1 : 2;
    const bool has_one_mask =
        operands.size() <= mask || operands[mask]->level() <= Uniformity::warp;
    if (statement.name == "shuffle" && operands.size() >= 2 && has_one_mask)
        return shuffle(operands[0], operands[1]);
    Atom atom;
    if (statement.name == "shuffle-other" && !operands.empty() &&
        operands[0]->level() <= Uniformity::warp)
        return operands[0];
    if (statement.name == "vote" && has_one_mask) atom.level = Uniformity::warp;
    if (statement.name == "block-vote") atom.level = Uniformity::cta;
    if (statement.name == "elect") atom = {.operation = "elect", .range = {0, 1}};
    // Adding zero only reads the counter.
    const bool may_only_read =
        operands.size() > 1 && operands[1]->range() != Range{} && operands[1]->range().holds(0);
    if (statement.name == "atomic" && !operands.empty() && !may_only_read &&
        level_at(operands[0]) <= Uniformity::cta)
        atom.ticket_of = level_at(operands[0]);
    return algebra_.fresh(std::move(atom));
}

Value Evaluator::assigned(std::size_t variable, Value value) {
    if (value->table || value->number() || kernel_.variables[variable].is_pointer) return value;
    const auto number = launch_.assumed(kernel_.variables[variable].name);
    return number ? algebra_.constant(*number) : value;
}

}  // namespace shmemtune::symbolic
