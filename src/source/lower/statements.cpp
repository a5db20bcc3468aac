#include "source/lower/lowering.h"

namespace shmemtune::lowering {
namespace {

using Kind = Node::Kind;

/// Whether a break or continue in these statements belongs to the loop around them.
bool jumps_in_loop(const std::vector<Statement>& statements) {
    return std::ranges::any_of(statements, [](const Statement& statement) {
        return statement.kind == Statement::Kind::stop_loop ||
               statement.kind == Statement::Kind::next_round ||
               (statement.kind == Statement::Kind::branch &&
                (jumps_in_loop(statement.body) || jumps_in_loop(statement.other)));
    });
}

bool ends_with_jump(const std::vector<Statement>& statements) {
    return !statements.empty() && (statements.back().kind == Statement::Kind::stop_loop ||
                                   statements.back().kind == Statement::Kind::leave);
}

}  // namespace

bool only_assigns(const std::vector<Statement>& statements) {
    return std::ranges::all_of(statements, [](const Statement& statement) {
        return statement.kind == Statement::Kind::assign;
    });
}

TokenIndex Lowering::visible(TokenIndex token) const {
    return token != 0 ? token : frame_->call;
}

Statement& Lowering::emit(Statement::Kind kind, TokenIndex token,
                          std::vector<Expression> operands) {
    Statement& statement = out_->emplace_back();
    statement.kind = kind;
    statement.place = syntax::place_of(unit_, visible(token));
    statement.operands = std::move(operands);
    if (kind == Statement::Kind::api || kind == Statement::Kind::intrinsic ||
        kind == Statement::Kind::store) {
        statement.text = syntax::line_of(unit_, visible(token));
    }
    return statement;
}

void Lowering::emit_branch(Expression test, TokenIndex token, std::vector<Statement> body,
                           std::vector<Statement> other) {
    if (body.empty() && other.empty()) return;
    Statement& statement = emit(Statement::Kind::branch, token, {std::move(test)});
    statement.body = std::move(body);
    statement.other = std::move(other);
}

void Lowering::append(std::vector<Statement> statements) {
    for (Statement& statement : statements) out_->push_back(std::move(statement));
}

void Lowering::add_gap(std::string id, std::string message, TokenIndex token) {
    std::vector<Gap>& gaps = lowered_.kernel.gaps;
    if (std::ranges::find(gaps, message, &Gap::message) != gaps.end()) return;
    gaps.push_back({std::move(id), std::move(message), syntax::place_of(unit_, visible(token))});
}

void Lowering::execute(const Node& node) {
    switch (node.kind) {
        case Kind::block: block(node, /*is_value=*/false); break;
        case Kind::declare: declare(node); break;
        case Kind::initialise: {
            const Node& target = *node.children[0];
            if (!frame_->self) break;
            if (target.kind == Kind::member) {
                const Type::Field field{target.name, target.type, target.number,
                                        target.is_reference};
                initialise_field(*frame_->self, field, *node.children[1]);
            } else {
                initialise(*frame_->self, *node.children[1]->type, *node.children[1]);
            }
            break;
        }
        case Kind::branch: branch(node); break;
        case Kind::loop: loop(node); break;
        case Kind::choice: choice(node); break;
        case Kind::label: break;
        case Kind::leave: leave(node); break;
        case Kind::stop_loop: leave_round(Statement::Kind::stop_loop, node.token); break;
        case Kind::next_round: leave_round(Statement::Kind::next_round, node.token); break;
        case Kind::jump:
            emit(Statement::Kind::opaque, node.token).name = "goto";
            if (node.name == "back") {
                add_gap("backward-goto", "the loop that this goto makes is not followed",
                        node.token);
            }
            frame_->leaves_early = true;  // What follows a return may still run.
            break;
        case Kind::assembly: assembly(node); break;
        case Kind::call: call(node, /*is_used=*/false); break;
        case Kind::assign:
        case Kind::increment: assign(node, /*is_used=*/false); break;
        case Kind::cast: execute(*node.children[0]); break;
        case Kind::binary:
            if (node.name == ",") {
                for (const Node* side : node.children) execute(*side);
                break;
            }
            [[fallthrough]];
        default: evaluate(node);
    }
}

void Lowering::run_statement(const Node& node) {
    const TokenIndex token = node.first != 0 ? node.first : node.token;
    const std::optional<std::size_t> written = marks_ ? marks_(token) : std::nullopt;
    if (!written || written == marked_) return run_unmarked(node);
    const Expression index = constant(static_cast<std::int64_t>(*written));
    // One declaration may have several variables.
    if (!out_->empty() && out_->back().kind == Statement::Kind::intrinsic &&
        out_->back().name == "after" && out_->back().operands[0].number == index.number) {
        out_->pop_back();
    } else {
        intrinsic("before", token, {index});
    }
    const auto outer = std::exchange(marked_, written);
    run_unmarked(node);
    marked_ = outer;
    if (!frame_->has_ended && !ends_with_jump(*out_)) intrinsic("after", token, {index});
}

void Lowering::run_unmarked(const Node& node) {
    const std::size_t older = frame_->temporaries.size();
    execute(node);
    // Those of a return or of a declaration may live on, as its value.
    const bool ends_them = node.kind != Kind::leave && node.kind != Kind::declare;
    while (frame_->temporaries.size() > older) {
        const auto [destructor, value] = frame_->temporaries.back();
        frame_->temporaries.pop_back();
        if (ends_them) call_function(*destructor, {.kind = Kind::call, .token = node.last}, value);
    }
}

Value Lowering::block(const Node& node, bool is_value) {
    const std::size_t guards = frame_->guards.size();
    Value value;
    for (const Node* child : node.children) {
        if (frame_->has_ended) break;
        if (is_value && child == node.children.back()) {
            value = evaluate(*child);
        } else {
            run_statement(*child);
        }
    }
    if (!frame_->has_ended && !ends_with_jump(*out_)) destroy_down_to(guards, node.last);
    frame_->guards.resize(guards);
    return value;
}

void Lowering::declare(const Node& node) {
    const Symbol& symbol = *node.symbol;
    if (symbol.storage != Symbol::Storage::automatic) {
        if (symbol.storage != Symbol::Storage::global) lookup(symbol);
        return;
    }
    const bool has_value = !node.children.empty();
    if (symbol.is_reference && has_value) {
        Value value = evaluate(*node.children[0]);
        // The reference stays where it is if the variables in its address change.
        if (value.kind == Value::Kind::memory &&
            value.expression.kind != Expression::Kind::address) {
            value = memory(snapshot(value.expression, node.token).expression);
        } else if (value.kind == Value::Kind::scalar && value.owner == nullptr) {
            value = snapshot(value.expression, node.token);
        }
        frame_->names[&symbol] = value;
        return;
    }
    Value value = allocate(symbol.name, *symbol.type, &symbol);
    if (value.kind == Value::Kind::memory) {
        lowered_.kernel.variables.back().alignment = symbol.alignment;
    }
    frame_->names[&symbol] = value;
    if (has_value) {
        initialise(value, *symbol.type, *node.children[0]);
        frame_->names[&symbol] = value;
    }
    if (symbol.type->destructor != nullptr) frame_->guards.push_back(&symbol);
}

void Lowering::destroy_down_to(std::size_t guards, TokenIndex token, const Symbol* spared) {
    for (std::size_t i = frame_->guards.size(); i > guards; --i) {
        const Symbol& symbol = *frame_->guards[i - 1];
        const Node implicit_call{.kind = Kind::call, .token = token};
        if (&symbol != spared)
            call_function(*symbol.type->destructor, implicit_call, lookup(symbol));
    }
}

void Lowering::branch(const Node& node) {
    Expression test = quoted(*node.children[0]);
    std::vector<Statement> body = collect([&] { run_statement(*node.children[1]); });
    std::vector<Statement> other = collect([&] { run_statement(*node.children[2]); });
    emit_branch(std::move(test), node.token, std::move(body), std::move(other));
}

void Lowering::loop(const Node& node) {
    const bool is_do_while = node.number == 1;
    Expression test;
    std::vector<Statement> before = collect([&] { test = quoted(*node.children[0]); });
    frame_->breakables.push_back({.guards = frame_->guards.size()});
    const bool is_once = is_do_while && test.kind == Expression::Kind::constant && test.number == 0;
    std::vector<Statement> body = collect([&] { run_statement(*node.children[1]); });
    frame_->breakables.pop_back();
    if (is_once && !jumps_in_loop(body)) {  // A macro's do { } while (0).
        append(std::move(body));
        return;
    }
    std::vector<Statement> other = collect([&] { run_statement(*node.children[2]); });
    if (is_do_while) {
        other = std::move(before);
    } else if (only_assigns(before)) {
        // Working the test out before the loop and after each round keeps its shape.
        other.insert(other.end(), before.begin(), before.end());
        append(std::move(before));
    } else {
        body = collect([&] {
            append(std::move(before));
            emit_branch(test, node.token, {},
                        collect([&] { emit(Statement::Kind::stop_loop, node.token); }));
            append(std::move(body));
        });
        test = {.kind = Expression::Kind::constant, .number = 1, .text = test.text};
    }
    Statement& statement = emit(Statement::Kind::loop, node.token, {std::move(test)});
    statement.runs_at_least_once = is_do_while;
    statement.body = std::move(body);
    statement.other = std::move(other);
}

void Lowering::choice(const Node& node) {
    const Expression written = quoted(*node.children[0]);
    const Expression value = snapshot(written, node.token).expression;
    std::vector<Statement> chain;
    for (std::size_t i = 1; i < node.children.size(); ++i) {
        const Node& label = *node.children[i];
        if (label.kind == Kind::label && label.children.empty()) {
            chain = collect([&] { run_case(node, i); });
        }
    }
    for (std::size_t i = node.children.size() - 1; i > 0; --i) {
        const auto is_case = [&](std::size_t at) {
            return node.children[at]->kind == Kind::label && !node.children[at]->children.empty();
        };
        if (!is_case(i)) continue;
        std::optional<Expression> test;
        for (++i; is_case(i - 1); --i) {  // Labels in a row share one branch.
            const Expression wanted = quoted(*node.children[i - 1]->children[0]);
            Expression matches = operation("==", {value, wanted});
            const std::string text = written.text + " == " + wanted.text;
            matches.text = test ? text + " || " + test->text : text;
            test = test ? Expression{Expression::Kind::operation,
                                     0,
                                     "||",
                                     {matches, *test},
                                     matches.text}
                        : matches;
        }
        std::vector<Statement> body = collect([&] { run_case(node, i); });
        chain = collect([&] {
            emit_branch(*test, node.children[i]->token, std::move(body), std::move(chain));
        });
    }
    append(std::move(chain));
}

/// From a label, through any that it falls into, to the break.
void Lowering::run_case(const Node& choice, std::size_t label) {
    const std::size_t guards = frame_->guards.size();
    frame_->breakables.push_back({.guards = guards, .is_switch = true});
    std::vector<Statement> body = collect([&] {
        for (std::size_t i = label; i < choice.children.size() && !ends_with_jump(*out_); ++i) {
            run_statement(*choice.children[i]);
        }
    });
    const std::optional<Value> continues = frame_->breakables.back().continues;
    frame_->breakables.pop_back();
    if (!body.empty() && body.back().kind == Statement::Kind::stop_loop) body.pop_back();
    if (continues) write(*continues, scalar(constant(0)), {}, choice.token);
    if (jumps_in_loop(body)) {
        Statement& once = emit(Statement::Kind::loop, choice.token, {constant(0)});
        once.runs_at_least_once = true;
        once.body = std::move(body);
    } else {
        append(std::move(body));
    }
    if (continues) {
        emit_branch(continues->expression, choice.token,
                    collect([&] { leave_round(Statement::Kind::next_round, choice.token); }));
    }
}

void Lowering::leave_round(Statement::Kind kind, TokenIndex token) {
    if (frame_->breakables.empty()) return;
    destroy_down_to(frame_->breakables.back().guards, token);
    Breakable& inner = frame_->breakables.back();
    if (inner.is_switch && kind == Statement::Kind::next_round) {
        if (!inner.continues) inner.continues = temporary("(continue)");
        write(*inner.continues, scalar(constant(1)), {}, token);
        kind = Statement::Kind::stop_loop;
    }
    emit(kind, token);
}

void Lowering::leave(const Node& node) {
    const Function& function = *frame_->function;
    const bool is_only_exit = out_ == frame_->top && !frame_->leaves_early;
    const Node* value = node.children.empty() ? nullptr : node.children[0];
    if (value != nullptr && function.result->kind == Type::Kind::none) {
        execute(*value);
    } else if (value != nullptr && is_only_exit && function.returns_reference) {
        frame_->result = evaluate(*value);
    } else if (value != nullptr && function.returns_reference && !function.returns_const) {
        if (!frame_->result) frame_->result = memory(temporary(function.name, true).expression);
        write({Value::Kind::variable, frame_->result->expression}, address_of(evaluate(*value)), {},
              node.token);
    } else if (value != nullptr) {
        if (!frame_->result) frame_->result = allocate(function.name, *function.result, &function);
        if (is_only_exit) {
            initialise(*frame_->result, *function.result, *value);
        } else {
            write(*frame_->result, evaluate(*value), *function.result, node.token);
        }
    }
    destroy_down_to(0, node.token, value != nullptr ? value->symbol : nullptr);
    if (is_only_exit) {
        frame_->has_ended = true;
    } else {
        frame_->leaves_early = true;
        emit(Statement::Kind::leave, node.token);
    }
}

}  // namespace shmemtune::lowering
