#include <utility>

#include "source/host/walker.h"
#include "support/text.h"

namespace shmemtune::host {
namespace {

constexpr std::size_t deepest_step = 6;
constexpr std::size_t most_steps = 5000;
constexpr std::size_t small_function_nodes = 300;

}  // namespace

Term Walker::call(const Node& node) {
    if (node.object != nullptr) {
        evaluate(*node.object);
        // What a method does to its object is not followed.
        const std::optional<Location> object = locate(*node.object);
        if (object && object->symbol->is_changed) variables_.forget(*object);
    }
    std::vector<Term> arguments;
    for (const Node* argument : node.children) arguments.push_back(evaluate(*argument));
    const std::optional<ApiFunction> api = syntax::api_of(node);
    if (api) note_call(node, *api, arguments);
    if (const std::optional<Request> request = request_of(node, arguments)) {
        note_launch(node, *request);
        add_launch_step(node, *request);
        return {};
    }
    add_call_step(node, api, arguments);
    if (calls_in_.empty() && may_run_anything(node))
        callers_.note_call(root_->name, node.name, arguments);
    const Function* function = node.function;
    if (node.callee != nullptr) function = evaluate(*node.callee).lambda;
    if (function != nullptr && !api) {
        if (function->is_prelude && arguments.size() == 2 && arguments[0].number &&
            arguments[1].number && is_one_of(node.name, {"min", "max"})) {
            return {.number = syntax::fold(node.name, *arguments[0].number, *arguments[1].number)};
        }
        if (auto result = step_into(syntax::definition_of(*function), node, arguments))
            return *result;
    }
    forget_arguments(node, arguments);
    if (may_run_anything(node) && !api) forget_globals();
    if (node.name.starts_with("cudaStreamCreate")) create_stream(node, arguments);
    const bool takes_kernel = std::ranges::any_of(
        arguments, [](const Term& argument) { return !argument.kernels.empty(); });
    const bool is_known =
        api || (function != nullptr && function->is_prelude) || node.name.starts_with("cuda");
    if (takes_kernel && !is_known && calls_in_.empty() && noted_calls_.insert(node.token).second) {
        found_.gaps.push_back({"lost-launch",
                               "a kernel is handed to " +
                                   (node.name.empty() ? "a call" : node.name) +
                                   ", which is not defined here and may launch it",
                               syntax::place_of(unit_, node.token)});
    }
    return {.origin = api ? origin_of_result(*api) : Origin{}};
}

std::optional<Term> Walker::step_into(const Function& function, const Node& node,
                                      const std::vector<Term>& arguments) {
    if (function.body == nullptr || calls_in_.size() >= deepest_step || steps_in_ > most_steps) {
        return std::nullopt;
    }
    const auto [size, is_new] = sizes_.try_emplace(&function, 0);
    if (is_new) syntax::walk(*function.body, [&](const Node&) { return ++size->second > 0; });
    const auto holds_code = [&](const Term& term) { return pointed_at(term).holds_code(); };
    const auto is_recursion = [&](const Node* outer) { return outer->function == node.function; };
    if ((size->second > small_function_nodes && std::ranges::none_of(arguments, holds_code)) ||
        &function == root_ || (node.function && std::ranges::any_of(calls_in_, is_recursion))) {
        return std::nullopt;
    }
    ++steps_in_;
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
        const Symbol* parameter = function.parameters[i];
        references_.erase(parameter);
        const bool is_given = i < arguments.size();
        const auto alias =
            is_given && may_change_argument(node, i) ? locate(*node.children[i]) : std::nullopt;
        if (alias) references_[parameter] = *alias;
        variables_.set({parameter}, is_given ? arguments[i] : Term{});
    }
    std::optional<Term> outer_result = std::exchange(result_, std::nullopt);
    calls_in_.push_back(&node);
    evaluate(*function.body);
    calls_in_.pop_back();
    for (const Symbol* parameter : function.parameters) variables_.erase(parameter);
    Term result = std::exchange(result_, std::move(outer_result)).value_or(Term{});
    for (NamedKernel& kernel : result.kernels) {
        kernel.depth = std::min(kernel.depth, static_cast<int>(calls_in_.size()));
    }
    result.source = nullptr;
    return result;
}

void Walker::forget_arguments(const Node& node, const std::vector<Term>& arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].target) variables_.forget(*arguments[i].target);
        if (!may_change_argument(node, i)) continue;
        if (const auto changed = locate(*node.children[i])) variables_.forget(*changed);
    }
}

}  // namespace shmemtune::host
