// tma: kernel=never_launched expect=refuse line=15
// tma: kernel=declared_in_header expect=refuse
// tma: kernel=launched_by_string expect=refuse line=43
// tma: kernel=launched_in_graph expect=refuse line=47
// tma: kernel=launched_here expect=patch
// A launch that the patch cannot reach would give away shared memory that it lacks.
#include <nvshmem.h>
#include <nvshmemx.h>
#include <cuda.h>

#include "unseen_launches.cuh"

__global__ void launched_here(char* dst, const char* src, int pe);

__global__ void never_launched(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void declared_in_header(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

extern "C" __global__ void launched_by_string(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void launched_in_graph(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void launched_here(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

void launch(char* dst, const char* src, int pe, CUmodule module, cudaGraph_t graph) {
    void* args[] = {&dst, &src, &pe};
    cudaFuncSetAttribute(never_launched, cudaFuncAttributePreferredSharedMemoryCarveout, 50);

    declared_in_header<<<1, 128>>>(dst, src, pe);

    launched_by_string<<<1, 128>>>(dst, src, pe);
    CUfunction function;
    cuModuleGetFunction(&function, module, "launched_by_string");
    cuLaunchKernel(function, 1, 1, 1, 128, 1, 1, 0, nullptr, args, nullptr);

    launched_in_graph<<<1, 128>>>(dst, src, pe);
    cudaKernelNodeParams params = {(void*)launched_in_graph, dim3(1), dim3(128), 0, args, nullptr};
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params);

    // launched_here<<<1, 64>>>(dst, src, pe);
    puts("running launched_here");
    launched_here<<<1, 128>>>(dst, src, pe);
}
