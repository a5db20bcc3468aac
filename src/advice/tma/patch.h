#pragma once

#include <functional>

#include "advice/tma/direct.h"
#include "advice/tma/instance.h"

namespace shmemtune::tma {

/// What the user asks for, and states.
struct Request {
    Target target;
    std::optional<int> build_architecture;
    Assumptions assumptions;
    Donation donation = Donation::recommended;
    bool is_direct = false;
    std::vector<std::string> private_buffers;  ///< Nothing but the put sees these.
    std::vector<std::string> kept_buffers;
    /// Parses a text as if it stood in the file.
    std::function<LaidOutFile(const std::string& text, const std::string& kernel)> reread;
};

struct Patch {
    std::optional<std::string> text;  ///< None if it is refused, or there is nothing to do.
    Obstacles obstacles;
    Changes changes;
    Donation donation = Donation::recommended;
    std::vector<DirectCandidate> made_direct;
    std::vector<DirectCandidate> left_staged;
};

/// Whether it gives shared memory to NVSHMEM.
bool registers(const KernelLayout& layout);
/// Whether it does that, or has a contiguous put or get.
bool has_tma_calls(const KernelLayout& layout);

/// Registers the kernel, or mends its registration. The result is read again and checked as any
/// other kernel would be. Lines are those of `file`.
Patch patch_kernel(const LaidOutFile& file, const std::string& name, const Request& request);

/// With template arguments, the name stands for that instance alone.
LoneInstance kernel_named(const LaidOutFile& file, std::string_view name);

/// Without its scope and template arguments.
std::string plain_name(std::string_view name);

}  // namespace shmemtune::tma
