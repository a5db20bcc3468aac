// tma: kernel=redundant expect=patch flags=--direct
// tma: kernel=transformed expect=patch flags=--direct
// tma: kernel=reversed expect=patch flags=--direct
// tma: kernel=partly_copied expect=patch flags=--direct
// tma: kernel=tile_changes expect=patch flags=--direct
// tma: kernel=read_later expect=patch flags=--direct
// Each can be patched for staging, but only the first may lose its copy to global memory.
#include <nvshmem.h>
#include <nvshmemx.h>

static __device__ __align__(16) int outbox_a[1024], outbox_b[1024], outbox_c[1024];
static __device__ __align__(16) int outbox_d[1024], outbox_e[1024], outbox_f[1024];

__global__ void redundant(int* dst, int pe) {
    __shared__ __align__(16) int tile[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = i;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) outbox_a[i] = tile[i];
    __syncthreads();
    nvshmemx_int_put_block(dst, outbox_a, 1024, pe);
}

__global__ void transformed(int* dst, int pe) {
    __shared__ __align__(16) int tile[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = i;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) outbox_b[i] += tile[i];
    __syncthreads();
    nvshmemx_int_put_block(dst, outbox_b, 1024, pe);
}

__global__ void reversed(int* dst, int pe) {
    __shared__ __align__(16) int tile[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = i;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) outbox_c[i] = tile[1023 - i];
    __syncthreads();
    nvshmemx_int_put_block(dst, outbox_c, 1024, pe);
}

// The stride is twice the block, so half of the outbox keeps its zeros.
__global__ void partly_copied(int* dst, int pe) {
    __shared__ __align__(16) int tile[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = i;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += 256) outbox_d[i] = tile[i];
    __syncthreads();
    nvshmemx_int_put_block(dst, outbox_d, 1024, pe);
}

__global__ void tile_changes(int* dst, int pe) {
    __shared__ __align__(16) int tile[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = i;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) outbox_e[i] = tile[i];
    __syncthreads();
    tile[threadIdx.x] = 0;
    nvshmemx_int_put_block(dst, outbox_e, 1024, pe);
}

__global__ void read_later(int* dst, int pe) {
    __shared__ __align__(16) int tile[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) tile[i] = i;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x) outbox_f[i] = tile[i];
    __syncthreads();
    nvshmemx_int_put_block(dst, outbox_f, 1024, pe);
}

void launch(int* dst, int pe, int* host_copy) {
    redundant<<<1, 128>>>(dst, pe);
    transformed<<<1, 128>>>(dst, pe);
    reversed<<<1, 128>>>(dst, pe);
    partly_copied<<<1, 128>>>(dst, pe);
    tile_changes<<<1, 128>>>(dst, pe);
    read_later<<<1, 128>>>(dst, pe);
    cudaMemcpyFromSymbol(host_copy, outbox_f, sizeof outbox_f);
}
