#include <utility>

#include "source/host/walker.h"
#include "support/text.h"

/// What a host function does in order, and where its buffers, streams and PEs come from.
namespace shmemtune::host {
namespace {

using StepKind = HostStep::Kind;

Origin stream_of(const Term& stream) {
    return stream.number == 0 ? Origin{Origin::Kind::default_stream} : stream.origin;
}

/// For a function of the prelude. None if it neither waits for the GPU nor talks to other PEs.
std::optional<StepKind> kind_of(std::string_view name, const std::vector<Term>& arguments) {
    if (is_one_of(name, {"cudaMemset", "cudaMemcpy"}) && !arguments.empty() &&
        arguments[0].origin.kind == Origin::Kind::heap)
        return StepKind::fill;
    if (name.starts_with("MPI_")) return StepKind::unknown;
    const bool is_harmless = name.starts_with("cudaGet") || name.starts_with("cudaPeek") ||
                             name.starts_with("cudaStreamCreate") ||
                             name.starts_with("cudaEventCreate");
    return name.starts_with("cu") && !is_harmless ? std::optional(StepKind::cuda) : std::nullopt;
}

}  // namespace

Origin derived_origin(const Node& result, const Origin& left, const Origin& right) {
    const bool is_pointer = result.type->kind == syntax::Type::Kind::pointer;
    for (const Origin& side : {left, right}) {
        const bool is_buffer =
            side.kind == Origin::Kind::heap || side.kind == Origin::Kind::parameter;
        const bool is_pe =
            side.kind == Origin::Kind::own_pe && is_one_of(result.name, {"+", "-", "%", "^"});
        if (is_pointer ? is_buffer : is_pe) return {side.kind, side.id, true};
    }
    return {};
}

Origin Walker::origin_of_result(const ApiFunction& api) {
    if (api.name == "nvshmem_my_pe") return {Origin::Kind::own_pe};
    return api.operation == ApiOperation::allocate ? Origin{Origin::Kind::heap, ++last_id_}
                                                   : Origin{};
}

void Walker::create_stream(const Node& node, const std::vector<Term>& arguments) {
    if (arguments.empty() || !arguments[0].target || may_run_anything(node)) return;
    const std::optional<std::int64_t> flags = arguments.size() > 1 ? arguments[1].number : 0;
    if (!flags) return;
    const auto kind =
        *flags == 0 ? Origin::Kind::blocking_stream : Origin::Kind::nonblocking_stream;
    variables_.set(*arguments[0].target, {.origin = {kind, ++last_id_}});
}

HostStep& Walker::add_step(StepKind kind, const Node& node, const std::vector<Term>& arguments) {
    // A callee's steps are its own, and its caller has one that stands for them all.
    if (!calls_in_.empty()) kind = StepKind::unknown;
    HostStep& step = steps_.emplace_back(HostStep{.kind = kind, .scopes = scopes_, .loop = loop_});
    if (kind == StepKind::unknown || kind == StepKind::cuda) return step;
    step.place = syntax::place_of(unit_, node.token);
    step.text = syntax::line_of(unit_, node.token);
    step.name = node.name;
    for (const Term& argument : arguments) step.arguments.push_back(argument.origin);
    return step;
}

void Walker::add_call_step(const Node& node, const std::optional<ApiFunction>& api,
                           const std::vector<Term>& arguments) {
    if (!calls_in_.empty() || (api && api->operation == ApiOperation::query)) return;
    if (api) {
        HostStep& step = add_step(StepKind::api, node, arguments);
        step.api = api;
        if (api->scope == Scope::stream && !arguments.empty())
            step.stream = stream_of(arguments.back());
    } else if (may_run_anything(node)) {
        add_step(StepKind::unknown, node);
    } else if (const std::optional<StepKind> kind = kind_of(node.name, arguments)) {
        add_step(*kind, node, arguments);
    }
}

void Walker::add_launch_step(const Node& node, const Request& request) {
    const std::vector<NamedKernel>& kernels = request.kernel.kernels;
    const bool is_known = kernels.size() == 1 && !request.kernel.may_be_other;
    HostStep& step =
        add_step(is_known ? StepKind::launch : StepKind::unknown, node, request.arguments);
    if (step.kind != StepKind::launch) return;
    step.name = kernels[0].function->full_name;
    step.stream = stream_of(request.stream);
}

void Walker::keep_steps() {
    std::vector<HostStep> steps = std::exchange(steps_, {});
    const auto may_communicate = [](const HostStep& step) {
        return step.kind == StepKind::api || step.kind == StepKind::launch;
    };
    if (!is_device_ && std::ranges::any_of(steps, may_communicate))
        found_.steps.push_back(std::move(steps));
}

}  // namespace shmemtune::host
