#include "source/transfer.h"

#include <cstring>
#include <tuple>

namespace shmemtune {
namespace {

// A field that is added to the model stops the build here, until it is named below.

auto fields(SourcePlace& value) {
    auto& [file, line, column, in_macro] = value;
    return std::tie(file, line, column, in_macro);
}

auto fields(Variable& value) {
    auto& [name, kind, is_pointer, space, is_dynamic, bytes, alignment] = value;
    return std::tie(name, kind, is_pointer, space, is_dynamic, bytes, alignment);
}

auto fields(Expression& value) {
    auto& [kind, number, name, operands, text, uses_sizeof, wraps] = value;
    return std::tie(kind, number, name, operands, text, uses_sizeof, wraps);
}

auto fields(ApiFunction& value) {
    auto& [name, operation, scope, route, nonblocking, type, variant, element_bytes, fetches,
           destination, source, count, signal_address, peer] = value;
    return std::tie(name, operation, scope, route, nonblocking, type, variant, element_bytes,
                    fetches, destination, source, count, signal_address, peer);
}

auto fields(Statement& value) {
    auto& [kind, place, text, name, operands, result, api, is_used, bytes, runs_once, body, other] =
        value;
    return std::tie(kind, place, text, name, operands, result, api, is_used, bytes, runs_once, body,
                    other);
}

auto fields(HostValue& value) {
    auto& [number, text] = value;
    return std::tie(number, text);
}

auto fields(OutsideCall& value) {
    auto& [api, place, text, function, arguments, loop_depth] = value;
    return std::tie(api, place, text, function, arguments, loop_depth);
}

auto fields(LaunchSite& value) {
    auto& [place, text, form, function, is_cooperative, may_be_another, grid, block, shared_bytes,
           stream, arguments, loop_depth, calls_beside] = value;
    return std::tie(place, text, form, function, is_cooperative, may_be_another, grid, block,
                    shared_bytes, stream, arguments, loop_depth, calls_beside);
}

auto fields(HostStep& value) {
    auto& [kind, place, text, name, api, arguments, stream, scopes, loop] = value;
    return std::tie(kind, place, text, name, api, arguments, stream, scopes, loop);
}

auto fields(Gap& value) {
    auto& [id, message, place] = value;
    return std::tie(id, message, place);
}

auto fields(Kernel& value) {
    auto& [name, full_name, place, variables, parameters, body, static_shared, uses_dynamic,
           most_threads, launches, gaps] = value;
    return std::tie(name, full_name, place, variables, parameters, body, static_shared,
                    uses_dynamic, most_threads, launches, gaps);
}

auto fields(Suppression& value) {
    auto& [file, line, ids] = value;
    return std::tie(file, line, ids);
}

auto fields(SourceFile& value) {
    auto& [path, kernels, host_calls, unreached_calls, gaps, suppressions, host_steps] = value;
    return std::tie(path, kernels, host_calls, unreached_calls, gaps, suppressions, host_steps);
}

auto fields(WrittenStatement& value) {
    auto& [kind, range, is_editable, previous_end, parent, children, callee, arguments,
           changes_device] = value;
    return std::tie(kind, range, is_editable, previous_end, parent, children, callee, arguments,
                    changes_device);
}

auto fields(Obstacle& value) {
    auto& [id, message, fix, place] = value;
    return std::tie(id, message, fix, place);
}

auto fields(KernelUse& value) {
    auto& [kind, place, statement, kernel, is_indirect, differs, instances, bytes, config, field,
           check] = value;
    return std::tie(kind, place, statement, kernel, is_indirect, differs, instances, bytes, config,
                    field, check);
}

auto fields(WrittenCopy& value) {
    auto& [statement, array, terms, alignment_offset] = value;
    return std::tie(statement, array, terms, alignment_offset);
}

auto fields(KernelLayout& value) {
    auto& [name, place, body, instances, parameters, uses, copies, private_globals, obstacles] =
        value;
    return std::tie(name, place, body, instances, parameters, uses, copies, private_globals,
                    obstacles);
}

auto fields(LaidOutFile& value) {
    auto& [source, text, statements, kernels, errors] = value;
    return std::tie(source, text, statements, kernels, errors);
}

/// One description serves both ways: `stream` writes the bytes that it is shown, or fills them.
template <typename Stream, typename T>
void transfer(Stream& stream, T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        stream(&value, sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
        bool is_set = value.has_value();
        transfer(stream, is_set);
        if (is_set) transfer(stream, value ? *value : value.emplace());
    } else if constexpr (requires { value.size(); }) {
        if constexpr (requires { value.resize(0); }) {
            auto size = static_cast<std::uint32_t>(value.size());
            transfer(stream, size);
            value.resize(size);
        }
        if constexpr (std::is_same_v<T, std::string>) {
            stream(value.data(), value.size());
        } else {
            for (auto& element : value) transfer(stream, element);
        }
    } else {
        std::apply([&](auto&... field) { (transfer(stream, field), ...); }, fields(value));
    }
}

template <typename File>
std::string bytes_of(File& file) {
    std::string bytes;
    auto write = [&](const void* data, std::size_t size) {
        bytes.append(static_cast<const char*>(data), size);
    };
    transfer(write, file);
    return bytes;
}

template <typename File>
void fill(std::string_view bytes, File& file) {
    auto read = [&](void* data, std::size_t size) {
        std::memcpy(data, bytes.data(), size);
        bytes.remove_prefix(size);
    };
    transfer(read, file);
}

}  // namespace

std::string packed(SourceFile file) {
    return bytes_of(file);
}

std::string packed(LaidOutFile file) {
    return bytes_of(file);
}

void unpack(std::string_view bytes, SourceFile& file) {
    fill(bytes, file);
}

void unpack(std::string_view bytes, LaidOutFile& file) {
    fill(bytes, file);
}

}  // namespace shmemtune
