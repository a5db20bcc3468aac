// tma: kernel=with_broadcast expect=refuse line=15
// tma: kernel=with_fcollect expect=refuse line=20
// tma: kernel=with_reduce expect=refuse line=25
// tma: kernel=with_reducescatter expect=refuse line=30
// tma: kernel=with_alltoall expect=refuse line=35
// tma: kernel=with_helper expect=refuse line=39
// tma: kernel=with_barrier expect=patch
// tma: kernel=with_sync expect=patch
// Collectives that move data route through TMA too, and do not all drain it.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void with_broadcast(int* dst, int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
    nvshmemx_int_broadcast_block(NVSHMEM_TEAM_WORLD, dst + 4096, src, 4096, 0);
}

__global__ void with_fcollect(int* dst, int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
    nvshmemx_int_fcollect_block(NVSHMEM_TEAM_WORLD, dst + 4096, src, 4096);
}

__global__ void with_reduce(int* dst, int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
    nvshmemx_int_sum_reduce_block(NVSHMEM_TEAM_WORLD, dst + 4096, src, 4096);
}

__global__ void with_reducescatter(int* dst, int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
    nvshmemx_int_max_reducescatter_block(NVSHMEM_TEAM_WORLD, dst + 4096, src, 4096);
}

__global__ void with_alltoall(int* dst, int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
    nvshmemx_int_alltoall_block(NVSHMEM_TEAM_WORLD, dst + 4096, src, 4096);
}

__device__ void share(int* dst, int* src) {
    if (threadIdx.x == 0) nvshmem_int_broadcast(NVSHMEM_TEAM_WORLD, dst, src, 4096, 0);
}

__global__ void with_helper(int* dst, int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
    share(dst + 4096, src);
}

__global__ void with_barrier(int* dst, int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
    nvshmemx_barrier_block(NVSHMEM_TEAM_WORLD);
}

__global__ void with_sync(int* dst, int* src, int pe) {
    nvshmemx_int_put_block(dst, src, 4096, pe);
    nvshmemx_sync_all_block();
}

void launch(int* dst, int* src, int pe) {
    void* args[] = {&dst, &src, &pe};
    nvshmemx_collective_launch((const void*)with_broadcast, 1, 128, args, 0, 0);
    nvshmemx_collective_launch((const void*)with_fcollect, 1, 128, args, 0, 0);
    nvshmemx_collective_launch((const void*)with_reduce, 1, 128, args, 0, 0);
    nvshmemx_collective_launch((const void*)with_reducescatter, 1, 128, args, 0, 0);
    nvshmemx_collective_launch((const void*)with_alltoall, 1, 128, args, 0, 0);
    nvshmemx_collective_launch((const void*)with_helper, 1, 128, args, 0, 0);
    nvshmemx_collective_launch((const void*)with_barrier, 1, 128, args, 0, 0);
    nvshmemx_collective_launch((const void*)with_sync, 1, 128, args, 0, 0);
}
