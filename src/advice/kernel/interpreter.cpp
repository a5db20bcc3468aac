#include "advice/kernel/interpreter.h"

#include <ranges>
#include <utility>

#include "advice/kernel/induction.h"

namespace shmemtune::symbolic {
namespace {

struct State {
    Path path;
    Values values;
    std::size_t node = 0;  ///< The latest.
};

/// The states that left a loop, or a round of it, early.
struct LoopExits {
    std::vector<State> stopped;
    std::vector<State> continued;
};

Path decided_by(const Statement& statement, const Path& entered, Value condition, bool truth) {
    Path path = narrowed(entered, condition, truth);
    if (!path.threads_are_exact && !path.depends_on) path.depends_on = &statement;
    return path;
}

class Interpreter {
public:
    Interpreter(const Kernel& kernel, Launch& launch, Algebra& algebra)
        : kernel_(kernel),
          launch_(launch),
          algebra_(algebra),
          evaluator_(kernel, launch, algebra) {}

    std::vector<Node> run() {
        Path everyone{.threads = first_threads(algebra_.threads())};
        for (std::size_t axis = 0; axis < everyone.blocks.size(); ++axis)
            everyone.blocks[axis] = {0, launch_.grid[axis] ? *launch_.grid[axis] - 1 : endless};
        nodes_.emplace_back();
        state_ = {everyone, evaluator_.at_entry()};
        run_function(kernel_.body);
        if (!state_.path.is_dead()) record(nullptr, {});
        return std::move(nodes_);
    }

private:
    Value evaluate(const Expression& expression) {
        return evaluator_.evaluate(expression, state_.values, state_.path.threads);
    }

    std::size_t add_node(Node node, std::size_t after) {
        nodes_[after].next.push_back(nodes_.size());
        nodes_.push_back(std::move(node));
        return nodes_.size() - 1;
    }

    void record(const Statement* statement, std::vector<Value> operands) {
        Node node{true, statement, state_.path, std::move(operands), loops_, through_};
        if (goto_level_ != Uniformity::grid) {
            node.path.level = std::max(node.path.level, goto_level_);
            node.path.threads_are_exact =
                node.path.threads_are_exact && goto_level_ == Uniformity::cta;
            node.path.ctas_are_exact = false;
        }
        state_.node = add_node(std::move(node), state_.node);
    }

    /// `choice` is the level at which it is uniform which of the two a thread is in. `is_here`, if
    /// known, is true in the present state and false in the other.
    void merge(State other, Uniformity choice, Value is_here = nullptr) {
        if (other.path.is_dead()) return;
        if (state_.path.is_dead()) return void(state_ = std::move(other));
        const bool are_apart = (state_.path.threads & other.path.threads).none();
        for (std::size_t i = 0; i < other.values.size(); ++i) {
            Value& here = state_.values[i];
            const Value there = other.values[i];
            if (here == there) continue;
            if (is_here && here && there && Algebra::keeps_choice(here, there)) {
                here = algebra_.apply("?:", {is_here, here, there});
            } else {
                here = are_apart ? algebra_.select(state_.path.threads, here, there, choice)
                                 : algebra_.either(here, there, choice);
            }
        }
        state_.path = joined(state_.path, other.path);
        state_.node = add_node({}, state_.node);
        nodes_[other.node].next.push_back(state_.node);
    }

    static Uniformity level_of(const Path& part, const Path& whole) {
        if (part.is_dead()) return Uniformity::grid;
        return std::max(part.history == whole.history ? Uniformity::grid : part.level,
                        level_within(part.threads, whole.threads));
    }

    void merge_all(std::vector<State> others, const Path& whole) {
        Uniformity choice = Uniformity::grid;
        for (const State& other : others) choice = std::max(choice, level_of(other.path, whole));
        // First those that only thread indices set apart, which merge with no loss.
        others.push_back(std::exchange(state_, {}));
        std::vector<State> groups;
        for (State& other : others) {
            if (other.path.is_dead()) continue;
            if (!state_.path.is_dead() && other.path.history != state_.path.history) jump(groups);
            merge(std::move(other), choice);
        }
        for (State& group : groups | std::views::reverse) {
            const Value is_here = telling_apart(state_.path, group.path);
            merge(std::move(group), choice, is_here);
        }
    }

    Value telling_apart(const Path& here, const Path& there) {
        for (const auto& [condition, truth] : here.conditions) {
            if (includes(there.conditions, std::pair(condition, !truth)))
                return truth ? condition : algebra_.apply("!", {condition});
        }
        return nullptr;
    }

    void jump(std::vector<State>& target) { target.push_back(std::exchange(state_, {})); }

    [[nodiscard]] std::size_t pending_jumps() const {
        return returned_.size() + exits_.stopped.size() + exits_.continued.size();
    }

    /// All who entered a construct meet again after it, unless some jumped out.
    void rejoin(const Path& entered) {
        if (!state_.path.is_dead()) state_.path = entered;
    }

    void run(const std::vector<Statement>& body) {
        for (const Statement& statement : body) {
            if (state_.path.is_dead()) return;
            run(statement);
        }
    }

    /// Labels are not known, so a goto may lead to any later statement of its function.
    void run_function(const std::vector<Statement>& body) {
        State outer = std::exchange(jumped_, {});
        const Uniformity outer_level = goto_level_;
        for (const Statement& statement : body) {
            if (state_.path.is_dead()) state_ = jumped_;
            if (state_.path.is_dead()) break;
            state_.path = joined(state_.path, jumped_.path);
            run(statement);
        }
        jumped_ = std::move(outer);
        goto_level_ = outer_level;
    }

    void run(const Statement& statement) {
        switch (statement.kind) {
            case Statement::Kind::assign:
                if (statement.result) assign(*statement.result, evaluate(statement.operands.at(0)));
                return;
            case Statement::Kind::branch: return run_branch(statement);
            case Statement::Kind::loop: return run_loop(statement);
            case Statement::Kind::inlined: return run_helper(statement);
            case Statement::Kind::leave:
                if (through_.empty()) record(&statement, {});
                return jump(returned_);
            case Statement::Kind::stop_loop: return jump(exits_.stopped);
            case Statement::Kind::next_round: return jump(exits_.continued);
            default: return run_event(statement);
        }
    }

    void assign(std::size_t variable, Value value) {
        state_.values.at(variable) = evaluator_.assigned(variable, value);
    }

    void run_event(const Statement& statement) {
        std::vector<Value> operands;
        for (const Expression& operand : statement.operands) operands.push_back(evaluate(operand));
        if (statement.result) assign(*statement.result, evaluator_.result_of(statement, operands));
        if (statement.kind == Statement::Kind::store && operands.size() == 2)
            evaluator_.store(operands[0], operands[1]);
        record(&statement, std::move(operands));
        if (statement.kind == Statement::Kind::opaque && statement.name == "goto") {
            goto_level_ =
                std::max({goto_level_, state_.path.level,
                          level_within(state_.path.threads, first_threads(algebra_.threads()))});
            State latest = state_;
            merge(std::move(jumped_), Uniformity::unknown);
            jumped_ = std::exchange(state_, std::move(latest));
        }
        // A trap ends the whole grid, so it does not set some threads apart from the others.
        if (statement.kind == Statement::Kind::intrinsic && statement.name == "trap") state_ = {};
    }

    void run_branch(const Statement& branch) {
        const Value condition = evaluate(branch.operands.at(0));
        const Path entered = state_.path;
        const std::size_t jumps = pending_jumps();
        State other{decided_by(branch, entered, condition, false), {}, state_.node};
        state_.path = decided_by(branch, entered, condition, true);
        if (other.path.is_dead() || state_.path.is_dead()) {
            const bool is_taken = other.path.is_dead();
            state_.path = entered;
            return run(is_taken ? branch.body : branch.other);
        }
        const Uniformity choice =
            std::min(algebra_.apply("!", {condition})->level(), level_of(state_.path, entered));
        other.values = state_.values;
        run(branch.body);
        std::swap(state_, other);
        run(branch.other);
        merge(std::move(other), choice, algebra_.apply("!", {condition}));
        if (pending_jumps() == jumps) rejoin(entered);
    }

    void run_helper(const Statement& helper) {
        const Path entered = state_.path;
        std::vector<State> outer = std::exchange(returned_, {});
        through_.push_back(&helper);
        run_function(helper.body);
        through_.pop_back();
        merge_all(std::exchange(returned_, std::move(outer)), entered);
        rejoin(entered);
    }

    /// Runs the body on a guess of what its rounds change, until the guess is confirmed. Guesses
    /// are kept, so that nested loops do not multiply the work.
    void run_loop(const Statement& loop) {
        const Value at_first =
            loop.runs_at_least_once ? algebra_.constant(1) : evaluate(loop.operands.at(0));
        if (narrowed(state_.path, at_first, true).is_dead()) return;
        Induction& induction = inductions_.try_emplace(&loop, loop).first->second;
        const State before = state_;
        const std::size_t nodes = nodes_.size();
        const std::size_t returns = returned_.size();
        const State jumped = jumped_;
        while (!try_loop(loop, induction, before, at_first)) {
            nodes_.resize(nodes);
            for (const std::size_t kept : {before.node, jumped.node})
                std::erase_if(nodes_[kept].next, [&](std::size_t next) { return next >= nodes; });
            returned_.resize(returns);
            jumped_ = jumped;
            state_ = before;
        }
        rejoin(without_returned(before.path, returns));
    }

    /// Sets the state to that at the start of any round. Returns the state that leaves there.
    State enter_loop(const Statement& loop, const Induction& induction, Rounds& rounds) {
        const Values before = state_.values;
        const Value round = algebra_.fresh({.level = Uniformity::grid, .range = {0, endless}});
        induction.generalise(state_.values, round, algebra_);
        if (loop.runs_at_least_once) return {};

        const Value condition = evaluate(loop.operands[0]);
        rounds = count_rounds(condition, round, state_.path.threads, algebra_);
        State leaving{narrowed(state_.path, condition, false), state_.values};
        if (rounds.most) {
            state_.values = before;
            const Atom bounded{.level = Uniformity::grid, .range = {0, *rounds.most - 1}};
            induction.generalise(state_.values, algebra_.fresh(bounded), algebra_);
        }
        return leaving;
    }

    bool try_loop(const Statement& loop, Induction& induction, const State& before,
                  Value at_first) {
        Rounds rounds;
        State leaving = enter_loop(loop, induction, rounds);
        const Values at_head = state_.values;
        const std::size_t head = state_.node = add_node({}, before.node);
        Path inside = decided_by(loop, before.path, at_first, true);
        if (std::max(rounds.level, induction.exit_level()) > inside.level) {
            inside.level = std::max(rounds.level, induction.exit_level());
            inside.history = std::make_shared<char>();
        }
        state_.path = inside;

        const std::size_t returns = returned_.size();
        std::vector<State> stopped = run_round(loop, rounds).stopped;
        if (loop.runs_at_least_once && !state_.path.is_dead()) {
            const Value again = evaluate(loop.operands.at(0));
            stopped.push_back({narrowed(state_.path, again, false), state_.values, state_.node});
            state_.path = narrowed(state_.path, again, true);
        }
        Uniformity parting = Uniformity::grid;
        for (const State& exit : stopped) parting = std::max(parting, level_of(exit.path, inside));
        for (std::size_t i = returns; i < returned_.size(); ++i)
            parting = std::max(parting, level_of(returned_[i].path, inside));

        const bool may_be_skipped = !narrowed(before.path, at_first, false).is_dead();
        leaving.node = nodes_.size();
        nodes_.emplace_back();
        if (may_be_skipped) nodes_[before.node].next.push_back(leaving.node);
        if (!state_.path.is_dead()) {
            if (!induction.confirm(before.values, at_head, state_.values, state_.path.threads,
                                   parting, algebra_))
                return false;
            if (rounds.most != 1) nodes_[state_.node].next.push_back(head);
            nodes_[state_.node].next.push_back(leaving.node);
        } else if (!may_be_skipped) {
            leaving = {};
        }
        parting = std::max({parting, rounds.level, level_of(inside, before.path)});
        // Those who leave at the head may have run some rounds, so they are not set apart.
        if (!leaving.path.is_dead()) leaving.path = before.path;
        state_ = std::move(leaving);
        for (State& exit : stopped) merge(std::move(exit), parting);
        if (!state_.path.is_dead()) induction.blur(state_.values, before.values, parting, algebra_);
        for (State& returned : returned_ | std::views::drop(returns)) {
            induction.blur(returned.values, before.values, parting, algebra_);
            returned.path.conditions = before.path.conditions;
        }
        return true;
    }

    LoopExits run_round(const Statement& loop, const Rounds& rounds) {
        const Path entered = state_.path;
        const std::size_t returns = returned_.size();
        LoopExits outer = std::exchange(exits_, {});
        const std::size_t depth = loops_.size();
        const Expression& test = loop.operands.at(0);
        // A switch or a macro's do { } while (0) is no loop to the reader.
        if (test.kind != Expression::Kind::constant || test.number != 0)
            loops_.push_back({&loop, rounds.most, test.text});
        run(loop.body);
        merge_all(std::exchange(exits_.continued, {}), entered);
        if (exits_.stopped.empty() && returned_.size() == returns) rejoin(entered);
        run(loop.other);
        loops_.resize(depth);
        return std::exchange(exits_, std::move(outer));
    }

    /// Who is left after a loop, in some round of which others returned.
    [[nodiscard]] Path without_returned(const Path& entered, std::size_t first_return) const {
        Path left = entered;
        for (std::size_t i = first_return; i < returned_.size(); ++i) {
            const Uniformity level = level_of(returned_[i].path, entered);
            left.level = std::max(left.level, level);
            left.threads_are_exact = left.threads_are_exact && level <= Uniformity::cta;
            left.ctas_are_exact = left.ctas_are_exact && level == Uniformity::grid;
            left.is_conditional = true;
            left.history = std::make_shared<char>();
        }
        return left;
    }

    const Kernel& kernel_;
    Launch& launch_;
    Algebra& algebra_;
    Evaluator evaluator_;
    std::map<const Statement*, Induction> inductions_;

    State state_;
    std::vector<Node> nodes_;
    std::vector<LoopFacts> loops_;
    std::vector<const Statement*> through_;
    std::vector<State> returned_;  ///< From the innermost helper, or the kernel.
    LoopExits exits_;              ///< Of the innermost loop.
    State jumped_;                 ///< At this function's gotos so far.
    Uniformity goto_level_ = Uniformity::grid;
};

}  // namespace

std::vector<Node> interpret(const Kernel& kernel, Launch& launch, Algebra& algebra) {
    return Interpreter(kernel, launch, algebra).run();
}

}  // namespace shmemtune::symbolic
