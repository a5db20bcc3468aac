#include "nvshmem/donation.h"
#include "support/format.h"
#include "views/workload_view.h"

namespace shmemtune::tune::workload {
namespace {

/// As `share_of` in benchmark/transfer.cuh.
std::int64_t share_of_group(std::int64_t size, const Shape& shape) {
    const std::int64_t groups = std::int64_t{shape.ctas} * callers_in_cta(shape);
    const std::int64_t even = (size + groups - 1) / groups;
    const std::int64_t unit = even >= 1024 ? 128 : 16;
    return (even + unit - 1) / unit * unit;
}

std::string function_of(Call call, Group scope) {
    constexpr std::array names{"putmem_nbi", "getmem_nbi", "putmem_signal_nbi"};
    const char* name = names[static_cast<std::size_t>(call)];
    return scope == Group::thread ? formatted("nvshmem_{}", name)
                                  : formatted("nvshmemx_{}_{}", name, name_of(scope));
}

}  // namespace

std::vector<std::string> kernel_lines(Call call, std::int64_t size, const Shape& shape) {
    constexpr std::array indices{"blockIdx.x", "(blockIdx.x * blockDim.x + threadIdx.x) / 32",
                                 "blockIdx.x * blockDim.x + threadIdx.x"};
    const bool stages = shape.route == Path::staged;
    const bool signals = call == Call::put_signal;
    const std::string donation =
        formatted("nvshmemx_ask_smem({})", enumerator_of(Donation::recommended));
    std::vector<std::string> lines;
    const auto add = [&](bool holds, std::initializer_list<std::string> more) {
        if (holds) lines.insert(lines.end(), more);
    };
    add(true, {formatted("__global__ void transfer(char* dest, const char* source, {}int pe) {{",
                         signals ? "uint64_t* signals, " : "")});
    add(stages,
        {"    extern __shared__ __align__(128) char donation[];",
         formatted("    nvshmemx_give_smem(donation, {});", donation), "    __syncthreads();"});
    add(true,
        {formatted("    const size_t size = {}, share = {};", size, share_of_group(size, shape)),
         formatted("    const size_t group = {}, at = group * share;",
                   indices[static_cast<std::size_t>(shape.scope)]),
         "    if (at < size)",
         formatted("        {}(dest + at, source + at, min(share, size - at),{}",
                   function_of(call, shape.scope), signals ? "" : " pe);")});
    add(signals,
        {formatted("            signals + group, 1, NVSHMEM_SIGNAL_SET, pe);  // One for each {}.",
                   name_of(shape.scope))});
    add(!stages, {"    __syncthreads();", "    if (threadIdx.x == 0) nvshmem_quiet();", "}", "",
                  formatted("transfer<<<{}, {}>>>(dest, source, {}pe);", shape.ctas, shape.threads,
                            signals ? "signals, " : "")});
    add(stages,
        {"    __syncthreads();",
         "    nvshmem_quiet();  // By every thread: each waits only for the copies that it issued.",
         "    __syncthreads();", "    nvshmemx_release_smem();", "}", "",
         formatted("const int shared = {};  // {}", donation,
                   size_text(bytes_of(Donation::recommended))),
         "cudaFuncSetAttribute(transfer, cudaFuncAttributeMaxDynamicSharedMemorySize, shared);",
         formatted("transfer<<<{}, {}, shared>>>(dest, source, {}pe);", shape.ctas, shape.threads,
                   signals ? "signals, " : "")});
    return lines;
}

}  // namespace shmemtune::tune::workload
