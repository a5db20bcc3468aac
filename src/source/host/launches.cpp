#include "source/host/walker.h"
#include "support/text.h"

namespace shmemtune {
namespace host {
namespace {

using Kind = Node::Kind;

constexpr std::size_t most_calls_beside = 32;

/// The names of pointers in an expression.
void add_buffers(const Node* source, std::set<std::string>& buffers) {
    if (source == nullptr) return;
    syntax::walk(*source, [&](const Node& node) {
        const syntax::Type& type = *node.type;
        const bool is_buffer = type.kind == syntax::Type::Kind::pointer &&
                               (type.element == nullptr || type.element->name != "CUstream_st");
        if (is_buffer && node.kind == Kind::symbol) buffers.insert(node.symbol->name);
        if (is_buffer && node.kind == Kind::member) buffers.insert(node.name);
        return node.kind != Kind::member || !is_buffer;
    });
}

bool is_default_stream(const HostValue& stream) {
    return stream.number == 0;
}

bool orders_work_on(const OutsideCall& call, const HostValue& stream) {
    using enum ApiOperation;
    if (call.api.scope != Scope::stream) {
        return includes(std::array{fence, quiet, barrier, sync}, call.api.operation);
    }
    if (call.arguments.empty()) return false;
    const HostValue& own = call.arguments.back();
    return own.text == stream.text || (is_default_stream(own) && is_default_stream(stream));
}

std::string summary(const LaunchSite& site) {
    std::string text;
    const auto add = [&](const HostValue& value) {
        text += value.text + "=" + (value.number ? std::to_string(*value.number) : "") + ";";
    };
    for (const auto& values : {site.grid, site.block}) std::ranges::for_each(values, add);
    add(site.shared_bytes);
    std::ranges::for_each(site.arguments, add);
    return text;
}

}  // namespace

void Walker::note_call(const Node& node, const ApiFunction& api,
                       const std::vector<Term>& arguments) {
    if (!calls_in_.empty()) return;
    OutsideCall call{.api = api,
                     .place = syntax::place_of(unit_, node.token),
                     .text = syntax::line_of(unit_, node.token),
                     .function = root_->name,
                     .loop_depth = loop_depth_};
    if (!is_device_ && call.api.scope == Scope::thread) call.api.scope = Scope::host;
    Site site{node.token};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        call.arguments.push_back(value_of(arguments[i]));
        add_buffers(node.children[i], site.buffers);
    }
    if (!is_device_ && api.operation != ApiOperation::launch) call_sites_.emplace_back(site, call);
    if (noted_calls_.insert(node.token).second) {
        (is_device_ ? found_.unreached_calls : found_.host_calls).push_back(std::move(call));
    }
}

std::optional<Request> Walker::request_of(const Node& node, const std::vector<Term>& arguments) {
    const auto at = [](const std::vector<Term>& terms, std::size_t i) {
        return i < terms.size() ? terms[i] : Term{.number = 0};
    };
    if (node.configuration != nullptr) {
        std::vector<Term> terms;
        for (const Node* part : node.configuration->children) terms.push_back(evaluate(*part));
        return Request{evaluate(*node.callee), at(terms, 0), at(terms, 1),
                       at(terms, 2),           at(terms, 3), arguments};
    }
    const std::string& name = node.name;
    if (!is_launch_function(name) || arguments.size() < 2) return std::nullopt;
    Request request{.is_cooperative = contains(name, "ooperative") || contains(name, "collective")};
    if (name.starts_with("cuLaunch") || name.starts_with("cudaGraph")) return request;
    if (name.ends_with("Ex") || name.ends_with("ExC") || name.ends_with("_attr")) {
        const Term configuration = pointed_at(arguments[0]);
        configure(request,
                  name.ends_with("_attr") ? configuration.part("cuda_config") : configuration);
        request.kernel = arguments[1];
        request.arguments = name.ends_with("Ex")
                                ? std::vector(arguments.begin() + 2, arguments.end())
                                : unpack(at(arguments, 2));
        return request;
    }
    return Request{arguments[0],          arguments[1],     at(arguments, 2),
                   at(arguments, 4),      at(arguments, 5), unpack(at(arguments, 3)),
                   request.is_cooperative};
}

void Walker::configure(Request& request, const Term& configuration) {
    constexpr std::int64_t cooperative_id = 2;  // cudaLaunchAttributeCooperative
    // A list in a template has no names for its fields yet.
    const auto field = [&](const char* name, const char* position) {
        return configuration.part(configuration.parts.contains(name) ? name : position);
    };
    request.grid = field("gridDim", "0");
    request.block = field("blockDim", "1");
    request.shared_bytes = field("dynamicSmemBytes", "2");
    request.stream = field("stream", "3");
    const Term pointer = configuration.part("attrs");
    Term attributes = pointed_at(pointer);
    if (pointer.target && !pointer.target->path.empty() &&
        is_digit(pointer.target->path.back()[0])) {
        Location array = *pointer.target;
        array.path.pop_back();
        attributes = variables_.get(array);
    }
    const auto asks = [&](const Term& attribute) {
        return attribute.part("id").number == cooperative_id &&
               attribute.part("val").part("cooperative").number != 0;
    };
    request.is_cooperative |= asks(attributes);
    for (const auto& [index, attribute] : attributes.parts)
        request.is_cooperative |= asks(attribute);
}

std::vector<Term> Walker::unpack(const Term& array) {
    const Term pointers = pointed_at(array);
    std::vector<Term> arguments;
    while (pointers.parts.contains(std::to_string(arguments.size()))) {
        const Term pointer = pointers.part(std::to_string(arguments.size()));
        arguments.push_back(pointed_at(pointer));
        arguments.back().source = pointer.pointee;
    }
    return arguments;
}

void Walker::note_launch(const Node& node, const Request& request) {
    // A wrapper's launch belongs to the function that chose the kernel.
    const Node& at = calls_in_.empty() ? node : *calls_in_.front();
    const TokenIndex own = node.configuration != nullptr ? node.configuration->first : node.token;
    const TokenIndex token = calls_in_.empty() ? node.token : at.token;
    const std::vector<NamedKernel>& kernels = request.kernel.kernels;
    if (!kernels.empty()) found_.understood_launches.insert(own);
    if (std::ranges::find(kernels, 0, &NamedKernel::depth) == kernels.end()) return;

    callers_.note_launch(root_->name);
    LaunchSite site{.place = syntax::place_of(unit_, token),
                    .text = syntax::line_of(unit_, token),
                    .form = at.configuration != nullptr ? "<<<>>>" : at.name,
                    .function = root_->name,
                    .is_cooperative = request.is_cooperative,
                    .may_be_another_kernel = kernels.size() > 1 || request.kernel.may_be_other,
                    .grid = dimensions_of(request.grid),
                    .block = dimensions_of(request.block),
                    .shared_bytes = value_of(request.shared_bytes),
                    .stream = value_of(request.stream),
                    .loop_depth = loop_depth_};
    if (site.form.empty() || site.form == "operator()") site.form = "lambda";
    Site beside{token};
    for (const Term& argument : request.arguments) {
        site.arguments.push_back(value_of(argument));
        add_buffers(argument.source, beside.buffers);
    }
    const std::string identity = std::to_string(token) + ":" + std::to_string(own) + summary(site);
    for (const NamedKernel& kernel : kernels) {
        if (kernel.depth != 0 || !noted_launches_.emplace(kernel.function, identity).second)
            continue;
        found_.launches.push_back({kernel.function, site});
        launch_sites_.push_back(beside);
    }
}

HostValue Walker::value_of(const Term& term) const {
    HostValue value{term.number,
                    term.source != nullptr ? syntax::text_of(unit_, *term.source) : ""};
    if (value.text.empty() && value.number) value.text = std::to_string(*value.number);
    return value;
}

std::array<HostValue, 3> Walker::dimensions_of(const Term& term) const {
    const HostValue one{1, "1"};
    const HostValue whole = value_of(term);
    const syntax::Type::Kind kind =
        term.source != nullptr ? term.source->type->kind : syntax::Type::Kind::unknown;
    if (term.parts.empty() && (kind == syntax::Type::Kind::integer || term.number)) {
        return {whole, one, one};
    }
    // It may be a number or a dim3.
    if (term.parts.empty() && kind == syntax::Type::Kind::unknown) return {whole, {}, {}};
    const bool is_by_position = term.parts.contains("0");
    std::array<HostValue, 3> values;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::string axis(1, "xyz"[i]);
        const std::string key = is_by_position ? std::to_string(i) : axis;
        values[i] = is_by_position && !term.parts.contains(key) ? one : value_of(term.part(key));
        if (values[i].text.empty() && !whole.text.empty()) values[i].text = whole.text + "." + axis;
    }
    return values;
}

void Walker::add_calls_beside() {
    const std::size_t first = found_.launches.size() - launch_sites_.size();
    for (std::size_t i = 0; i < launch_sites_.size(); ++i) {
        const Site& launch = launch_sites_[i];
        LaunchSite& site = found_.launches[first + i].site;
        std::vector<std::pair<std::int64_t, std::size_t>> near;
        for (std::size_t j = 0; j < call_sites_.size(); ++j) {
            const auto& [at, call] = call_sites_[j];
            const auto is_shared = [&](const std::string& name) {
                return launch.buffers.contains(name);
            };
            if (std::ranges::any_of(at.buffers, is_shared) || orders_work_on(call, site.stream)) {
                near.emplace_back(std::abs(std::int64_t{at.token} - launch.token), j);
            }
        }
        std::ranges::sort(near);
        near.resize(std::min(near.size(), most_calls_beside));
        std::ranges::sort(near, {}, [](const auto& entry) { return entry.second; });
        for (const auto& [distance, j] : near) {
            // A macro can make one call many times over.
            const OutsideCall& call = call_sites_[j].second;
            const auto is_same = [&](const OutsideCall& other) {
                return other.place.line == call.place.line && other.api.name == call.api.name &&
                       other.place.column == call.place.column;
            };
            if (std::ranges::none_of(site.calls_beside, is_same)) site.calls_beside.push_back(call);
        }
    }
    launch_sites_.clear();
    call_sites_.clear();
}

}  // namespace host

bool is_launch_function(std::string_view name) {
    static constexpr std::string_view names[] = {
        "nvshmemx_collective_launch", "nvshmemx_collective_launch_attr",
        "cudaLaunchKernel",           "cudaLaunchKernelEx",
        "cudaLaunchKernelExC",        "cudaLaunchCooperativeKernel",
        "cudaGraphAddKernelNode",     "cuLaunchKernel",
        "cuLaunchKernelEx",           "cuLaunchCooperativeKernel"};
    return std::ranges::find(names, name) != std::end(names);
}

}  // namespace shmemtune
