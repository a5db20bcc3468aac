#include "advice/lint/outline.h"

#include "nvshmem/donation.h"
#include "support/format.h"

namespace shmemtune {
namespace {

using Kind = Statement::Kind;

constexpr int evaluation_budget = 400;
constexpr int deepest_step = 8;
/// Products of two such numbers do not overflow.
constexpr std::int64_t largest_factor = std::int64_t{1} << 31;

Sum unknown(std::string name) {
    return {0, {{std::move(name), 1}}};
}

std::string spelling(const Sum& sum) {
    std::string text = std::to_string(sum.constant);
    for (const auto& [name, factor] : sum.terms) text += formatted("+{}*{}", factor, name);
    return text;
}

bool is_small(std::int64_t number) {
    return number > -largest_factor && number < largest_factor;
}

bool is_small(const Sum& sum) {
    return is_small(sum.constant) &&
           std::ranges::all_of(sum.terms, [](const auto& term) { return is_small(term.second); });
}

Sum plus_multiple(Sum sum, const Sum& other, std::int64_t factor) {
    sum.constant += other.constant * factor;
    for (const auto& [name, count] : other.terms) {
        if ((sum.terms[name] += count * factor) == 0) sum.terms.erase(name);
    }
    return sum;
}

std::optional<std::int64_t> folded(std::string_view name, std::int64_t a, std::int64_t b) {
    if (name == "==") return a == b;
    if (name == "!=") return a != b;
    if (name == "<") return a < b;
    if (name == "<=") return a <= b;
    if (name == ">") return a > b;
    if (name == ">=") return a >= b;
    if (name == "&") return a & b;
    if (name == "|") return a | b;
    if (name == "^") return a ^ b;
    if (name == "min") return std::min(a, b);
    if (name == "max") return std::max(a, b);
    if (name == "/" && b != 0) return a / b;
    if (name == "%" && b != 0) return a % b;
    if (name == ">>" && b >= 0 && b < 63) return a >> b;
    return std::nullopt;
}

std::optional<Sum> combined(std::string_view name, const Sum& a, const Sum& b) {
    const auto left = a.number();
    const auto right = b.number();
    if (name == "+" || name == "-") return plus_multiple(a, b, name == "+" ? 1 : -1);
    if (name == "*" && left) return plus_multiple({}, b, *left);
    if (name == "*" && right) return plus_multiple({}, a, *right);
    if (name == "<<" && right && *right >= 0 && *right < 31)
        return plus_multiple({}, a, std::int64_t{1} << *right);
    if ((name == "/" || name == "%") && left == 0) return Sum{};
    if ((name == "&&" || name == "||") && (left || right)) {
        const bool known = (left ? *left : *right) != 0;
        return known == (name == "||") ? Sum{known} : left ? b : a;
    }
    const auto number = left && right ? folded(name, *left, *right) : std::nullopt;
    return number ? std::optional(Sum{*number}) : std::nullopt;
}

Sum operate(const std::string& name, const std::vector<Sum>& operands) {
    const auto first = operands.empty() ? std::nullopt : operands[0].number();
    if (name == "?:" && first) return operands[*first != 0 ? 1 : 2];
    if (name == "!" && first) return {*first == 0};
    if (std::ranges::all_of(operands, [](const Sum& sum) { return is_small(sum); })) {
        if (name == "neg") return plus_multiple({}, operands[0], -1);
        if (operands.size() == 2) {
            if (const auto sum = combined(name, operands[0], operands[1])) return *sum;
        }
    }
    std::string text = name + "(";
    for (const Sum& operand : operands) text += spelling(operand) + ",";
    return unknown(text + ")");
}

bool jumps_away(const std::vector<Statement>& block) {
    if (block.empty()) return false;
    const Kind last = block.back().kind;
    return last == Kind::leave || last == Kind::stop_loop || last == Kind::next_round;
}

std::optional<std::int64_t> asked_bytes(std::optional<std::int64_t> flag) {
    if (!flag || *flag < 0 || *flag > static_cast<int>(Donation::barriers_only))
        return std::nullopt;
    return bytes_of(static_cast<Donation>(*flag));
}

}  // namespace

std::optional<std::int64_t> Sum::number() const {
    return terms.empty() ? std::optional(constant) : std::nullopt;
}

std::optional<std::int64_t> Sum::minus(const Sum& other) const {
    if (terms != other.terms || !is_small(constant) || !is_small(other.constant))
        return std::nullopt;
    return constant - other.constant;
}

bool has_part(const Expression& expression, const std::function<bool(const Expression&)>& test) {
    return test(expression) || std::ranges::any_of(expression.operands, [&](const auto& operand) {
               return has_part(operand, test);
           });
}

Outline::Outline(const Kernel& kernel) : kernel_(kernel) {
    std::vector<Guard> guards;
    add(kernel.body, guards);
}

void Outline::add(const std::vector<Statement>& block, std::vector<Guard>& guards) {
    const std::size_t outer = guards.size();
    for (const Statement& statement : block) {
        Entry& entry = entries_[&statement] = {order_.size(), 0, guards};
        order_.push_back(&statement);
        if (statement.result) writers_[*statement.result].push_back(&statement);

        const bool is_branch = statement.kind == Kind::branch;
        const bool is_guard = is_branch || statement.kind == Kind::loop;
        if (is_guard) guards.push_back({&statement, true});
        add(statement.body, guards);
        if (is_branch) guards.back().holds = false;
        add(statement.other, guards);
        if (is_guard) guards.pop_back();
        entry.end = order_.size();

        if (is_branch && jumps_away(statement.body) != jumps_away(statement.other))
            guards.push_back({&statement, jumps_away(statement.other)});
    }
    guards.resize(outer);
}

std::span<const Statement* const> Outline::after(const Statement& statement) const {
    return statements().subspan(entries_.at(&statement).end);
}

std::span<const Statement* const> Outline::inside(const Statement& statement) const {
    const Entry& entry = entries_.at(&statement);
    return statements().subspan(entry.position + 1, entry.end - entry.position - 1);
}

std::vector<const Statement*> Outline::writers(const Expression& variable, std::size_t from,
                                               std::size_t to) const {
    std::vector<const Statement*> found;
    const auto all = writers_.find(static_cast<std::size_t>(variable.number));
    if (variable.kind != Expression::Kind::variable || all == writers_.end()) return found;
    for (const Statement* writer : all->second) {
        const std::size_t position = entries_.at(writer).position;
        if (position >= from && position < to) found.push_back(writer);
    }
    return found;
}

const Statement* Outline::definition(const Expression& variable, const Statement& at) const {
    const Entry& use = entries_.at(&at);
    const auto earlier = writers(variable, 0, use.position);
    if (earlier.empty()) return nullptr;
    const bool dominates =
        std::ranges::all_of(entries_.at(earlier.back()).guards,
                            [&](const Guard& guard) { return includes(use.guards, guard); });
    return dominates ? earlier.back() : nullptr;
}

Sum Outline::evaluate(const Expression& value, const Statement& at, int thread, int& budget) const {
    Sum sum = unwrapped(value, at, thread, budget);
    for (const IntegerType type : value.wraps) {
        if (sum.number()) {
            sum.constant = type.wrap(sum.constant);
        } else if (type.bits < 32) {
            sum = unknown(formatted("low{}({})", type.bits, spelling(sum)));
        }
    }
    return sum;
}

Sum Outline::unwrapped(const Expression& value, const Statement& at, int thread,
                       int& budget) const {
    const auto itself = [&] { return unknown(formatted("?{}", static_cast<const void*>(&value))); };
    if (--budget < 0) return itself();
    switch (value.kind) {
        case Expression::Kind::constant: return {value.number};
        case Expression::Kind::address:
            return unknown(
                kernel_.variables[static_cast<std::size_t>(value.number)].is_dynamic_shared
                    ? "&dynamic"
                    : formatted("&{}", value.number));
        case Expression::Kind::builtin:
            if (value.name == "laneid") return {thread % 32};
            if (!value.name.starts_with("threadIdx")) return unknown(value.name);
            return {value.name == "threadIdx.x" ? thread : 0};
        case Expression::Kind::operation: {
            std::vector<Sum> operands;
            for (const Expression& operand : value.operands)
                operands.push_back(evaluate(operand, at, thread, budget));
            return operate(value.name, operands);
        }
        case Expression::Kind::variable: break;
        default: return itself();
    }
    if (const Statement* source = definition(value, at)) {
        if (source->kind == Kind::assign)
            return evaluate(source->operands[0], *source, thread, budget);
        if (source->api && source->api->operation == ApiOperation::ask_smem &&
            !source->operands.empty()) {
            const Sum flag = evaluate(source->operands[0], *source, thread, budget);
            if (const auto bytes = asked_bytes(flag.number())) return {*bytes};
        }
        if (source->api && source->api->operation == ApiOperation::query &&
            source->operands.empty())
            return unknown(source->api->name);
    }
    return unknown(
        formatted("v{}.{}", value.number, writers(value, 0, entries_.at(&at).position).size()));
}

Sum Outline::first_value(const Expression& value, const Statement& at, int thread) const {
    int budget = evaluation_budget;
    return evaluate(value, at, thread, budget);
}

std::optional<std::set<std::string>> Outline::conditions(const Statement& at, int thread) const {
    std::set<std::string> open;
    for (const auto& [statement, holds] : entries_.at(&at).guards) {
        if (statement->runs_at_least_once) continue;
        const Sum condition = first_value(statement->operands[0], *statement, thread);
        if (const auto number = condition.number()) {
            if ((*number != 0) != holds) return std::nullopt;
        } else if (statement->kind == Kind::branch) {
            open.insert((holds ? "" : "not ") + spelling(condition));
        }
    }
    return open;
}

bool Outline::differs(const Expression& value, const Statement& at, int one, int two) const {
    return first_value(value, at, one).minus(first_value(value, at, two)).value_or(0) != 0;
}

bool Outline::may_part(const Statement& at, int one, int two) const {
    return std::ranges::any_of(entries_.at(&at).guards, [&](const Guard& guard) {
        return has_part(guard.statement->operands[0], [&](const Expression& part) {
            return is_one_of(part.name, {"<", "<=", ">", ">=", "==", "!="}) &&
                   differs(part.operands[0], *guard.statement, one, two) !=
                       differs(part.operands[1], *guard.statement, one, two);
        });
    });
}

bool Outline::is_invariant(const Expression& value, const Statement& loop) const {
    return step(value, loop) == 0;
}

std::optional<std::int64_t> Outline::step(const Expression& value, const Statement& loop,
                                          int depth) const {
    using enum Expression::Kind;
    if (value.kind == unknown || value.kind == load || depth > deepest_step) return std::nullopt;
    if (value.kind == variable) {
        const Entry& entry = entries_.at(&loop);
        const auto inner = writers(value, entry.position, entry.end);
        if (inner.empty()) return 0;
        if (inner.size() > 1 || inner[0]->kind != Kind::assign) return std::nullopt;
        const Expression& update = inner[0]->operands[0];
        const auto is_same = [&](const Expression& part) {
            return part.kind == variable && part.number == value.number;
        };
        if (!has_part(update, is_same)) return step(update, loop, depth + 1);
        if (update.name != "+" || update.operands.size() != 2 || !is_same(update.operands[0]) ||
            update.operands[1].kind != constant || !is_small(update.operands[1].number))
            return std::nullopt;
        return update.operands[1].number;
    }
    std::vector<std::int64_t> steps;
    for (const Expression& operand : value.operands) {
        const auto by = step(operand, loop, depth);
        if (!by || !is_small(*by)) return std::nullopt;
        steps.push_back(*by);
    }
    if (std::ranges::count(steps, 0) == std::ssize(steps)) return 0;
    if (value.name == "?:" && steps[0] == 0 && steps[1] == steps[2]) return steps[1];
    if (steps.size() != 2) return std::nullopt;
    if (value.name == "+") return steps[0] + steps[1];
    if (value.name == "-") return steps[0] - steps[1];
    for (std::size_t side = 0; side < 2 && value.name == "*"; ++side) {
        const Expression& factor = value.operands[side];
        if (factor.kind == constant && is_small(factor.number))
            return factor.number * steps[1 - side];
    }
    return std::nullopt;
}

}  // namespace shmemtune
