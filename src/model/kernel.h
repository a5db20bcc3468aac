#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/api_call.h"
#include "model/finding.h"
#include "model/integer_type.h"

/// CUDA source, reduced to what decides who communicates. Helpers, methods, lambdas, constructors
/// and destructors are inlined, and each field of a local aggregate is a variable of its own.
namespace shmemtune {

/// Where the user reads it: for a macro, where the macro is used.
struct SourcePlace {
    std::string file;
    std::size_t line = 0;
    std::size_t column = 0;
    bool in_macro = false;
};

enum class Space { unknown, global, shared, local };

constexpr auto names_of(Space /*unused*/) {
    return std::to_array<std::string_view>({"unknown", "global", "shared", "local"});
}

struct Variable {
    enum class Kind {
        local,      ///< A scalar or a pointer of one thread.
        parameter,  ///< Of the kernel, so the same for the whole grid at first. "args.n" is a
                    ///< field.
        object,     ///< Memory, which is reached only through its address.
    };

    std::string name;
    Kind kind = Kind::local;
    bool is_pointer = false;

    /// These describe an object.
    Space space = Space::unknown;
    bool is_dynamic_shared = false;  ///< All `extern __shared__` arrays start at one address.
    std::optional<std::int64_t> bytes;
    std::int64_t alignment = 1;
};

/// A value with no side effect. Pointer arithmetic is in bytes, and casts are gone.
struct Expression {
    enum class Kind {
        unknown,   ///< It may differ between threads.
        constant,  ///< `number`.
        variable,  ///< `number` indexes the kernel's variables.
        address,   ///< Of the object that `number` indexes.
        builtin,  ///< `name` is "threadIdx.x", "blockIdx.y", "blockDim.z", "gridDim.x" or "laneid".
        operation,  ///< `name` is a C operator, "neg", "?:", "min" or "max".
        load,       ///< From the address in its one operand.
        pure,  ///< A function of its operands alone, such as a float operation; `name` is its name.
    };

    Kind kind = Kind::unknown;
    std::int64_t number = 0;
    std::string name;
    std::vector<Expression> operands;
    std::string text;  ///< As written. Only arguments, conditions and launch dimensions have it.
    /// A constant, or a `pure` with no operand, that is a size in bytes: sizeof(T) and
    /// 4 * sizeof(T) are, and sizeof(a) / sizeof(a[0]) is not.
    bool uses_sizeof = false;
    /// The value wraps round into each of these in turn. Sums and products give the same bits
    /// whenever that is done, so it is put off until a comparison, a division or a wider type.
    std::vector<IntegerType> wraps;
};

struct Statement {
    enum class Kind {
        assign,  ///< `result` = operands[0].
        store,   ///< Writes operands[1] at the address operands[0]; `bytes` wide.
        api,     ///< A call of `api` with `operands`; its value goes to `result`, if that is set.
        intrinsic,  ///< `name`, with `operands` and perhaps a `result`. See below.
        branch,     ///< if (operands[0]) body else other. A switch is a chain of them.
        loop,       ///< while (operands[0]) { body; other }. `next_round` goes on at `other`.
        inlined,    ///< The body of the helper `name`.
        leave,      ///< Returns from the innermost inlined helper, or else from the kernel.
        stop_loop,
        next_round,
        opaque,  ///< Code that was not followed: an undefined callee, a goto, an error. `name` says
                 ///< which.
    };

    Kind kind = Kind::opaque;
    SourcePlace place;
    std::string text;  ///< The source line, trimmed, for `api` and `intrinsic`.
    /// Of an intrinsic: "syncthreads", "syncwarp", "named-barrier", "grid-sync", "threadfence",
    /// "proxy-fence", "atomic", "shuffle" (operands: value, lane), "shuffle-other", "vote",
    /// "block-vote", "elect", "trap" or "asm". A shuffle's or vote's mask comes last, unless it is
    /// a constant. Only an atomic that counts has a result.
    std::string name;
    std::vector<Expression> operands;
    std::optional<std::size_t> result;
    std::optional<ApiFunction> api;
    bool result_is_used = false;
    std::int64_t bytes = 0;
    bool runs_at_least_once = false;  ///< A do-while loop.
    std::vector<Statement> body;
    std::vector<Statement> other;
};

/// A value that the host computes.
struct HostValue {
    std::optional<std::int64_t> number;
    std::string text;
};

/// An NVSHMEM call that the CPU makes, or any that no kernel is known to reach.
struct OutsideCall {
    ApiFunction api;
    SourcePlace place;
    std::string text;
    std::string function;  ///< The one that it stands in.
    std::vector<HostValue> arguments;
    int loop_depth = 0;
};

struct LaunchSite {
    SourcePlace place;
    std::string text;
    std::string form;  ///< "<<<>>>", or the function that launches, such as "cudaLaunchKernelEx".
    std::string function;  ///< The one that it stands in.
    bool is_cooperative = false;
    bool may_be_another_kernel = false;  ///< It goes through a pointer that can hold others.
    std::array<HostValue, 3> grid;
    std::array<HostValue, 3> block;
    HostValue shared_bytes;
    HostValue stream;
    std::vector<HostValue> arguments;  ///< Empty where they cannot be seen.
    int loop_depth = 0;
    /// The host and on-stream calls of the same function that name one of the arguments' buffers,
    /// or that order or complete work on its stream.
    std::vector<OutsideCall> calls_beside;
};

/// Where a buffer, a stream or a PE's number on the host comes from.
struct Origin {
    enum class Kind {
        unknown,
        parameter,
        heap,
        default_stream,
        blocking_stream,
        nonblocking_stream,
        own_pe
    };

    Kind kind = Kind::unknown;
    std::uint32_t id = 0;     ///< Within a function, one id is one buffer or stream.
    bool is_derived = false;  ///< By arithmetic, as `buffer + 8` and `(me + 1) % n` are.

    bool operator==(const Origin&) const = default;
};

/// Something that a host function does, which bears on the order of the GPU's work.
struct HostStep {
    enum class Kind {
        api,
        launch,
        fill,     ///< cudaMemset or cudaMemcpy into the heap.
        cuda,     ///< Any other call of CUDA that may wait for work, or order it.
        unknown,  ///< Anything may happen in it.
    };

    Kind kind = Kind::unknown;
    SourcePlace place;
    std::string text;
    std::string name;  ///< Of the function that it calls, or the kernel's full name.
    std::optional<ApiFunction> api;
    std::vector<Origin> arguments;
    Origin stream;
    std::vector<std::uint32_t>
        scopes;              ///< The loops and arms of branches around it, outermost first.
    std::uint32_t loop = 0;  ///< The innermost loop among them, or zero.
};

/// Something that the front end could not see.
struct Gap {
    std::string id;  ///< "missing-include", "parse-error", "skipped-code", "lost-call",
                     ///< "lost-launch" and so on.
    std::string message;
    SourcePlace place;
};

/// One for each instantiation of a template, or one for a template that has none.
struct Kernel {
    std::string name;       ///< Without scope or template arguments.
    std::string full_name;  ///< With both.
    SourcePlace place;
    std::vector<Variable> variables;
    std::vector<std::vector<std::size_t>> parameters;  ///< For each, the variables of its fields.
    std::vector<Statement> body;
    std::int64_t static_shared_bytes = 0;
    bool uses_dynamic_shared = false;
    std::optional<int> most_threads;  ///< From __launch_bounds__.
    std::vector<LaunchSite> launches;
    std::vector<Gap> gaps;  ///< In it or its callees. With any, an absence proves nothing.
};

/// `// NOLINT(id, ...)` or `// NOLINTNEXTLINE(id, ...)`, on the line that it silences.
struct Suppression {
    std::string file;
    std::size_t line = 0;
    std::vector<std::string> ids;  ///< Empty for all.
};

struct SourceFile {
    std::string path;
    std::vector<Kernel> kernels;  ///< Of the file and of the user's headers that it includes.
    std::vector<OutsideCall> host_calls;
    std::vector<OutsideCall> unreached_calls;  ///< In device code that no kernel here calls.
    std::vector<Gap> gaps;                     ///< Those that belong to no one kernel.
    std::vector<Suppression> suppressions;
    std::vector<std::vector<HostStep>> host_steps;  ///< Of each function, in the order of its text.
};

}  // namespace shmemtune
