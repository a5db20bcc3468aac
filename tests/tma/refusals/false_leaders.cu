// tma: kernel=reassigned expect=refuse line=27
// tma: kernel=changed_by_reference expect=refuse line=34
// tma: kernel=truncated expect=refuse line=40
// tma: kernel=else_branch expect=refuse line=48
// tma: kernel=own_index expect=refuse line=53
// tma: kernel=leader_or_wanted expect=refuse line=58
// tma: kernel=falls_through expect=refuse line=70
// tma: kernel=helper_returns expect=refuse line=81
// tma: kernel=true_leader expect=patch
// tma: kernel=leader_and_wanted expect=patch
// Guards that look as if they chose one thread, but let several through.
#include <nvshmem.h>
#include <nvshmemx.h>

__device__ void to_lane(int& index) { index &= 31; }

__global__ void true_leader(char* dst, const char* src, int pe) {
    int tid = threadIdx.x;
    const int at = threadIdx.x * 256;
    if (tid == 0) nvshmem_putmem(dst + at, src + at, 256, pe);
}

__global__ void reassigned(char* dst, const char* src, int pe) {
    int tid = threadIdx.x;
    const int at = tid * 256;
    tid %= 32;
    if (tid == 0) nvshmem_putmem(dst + at, src + at, 256, pe);
}

__global__ void changed_by_reference(char* dst, const char* src, int pe) {
    int tid = threadIdx.x;
    const int at = tid * 256;
    to_lane(tid);
    if (tid == 0) nvshmem_putmem(dst + at, src + at, 256, pe);
}

__global__ void truncated(char* dst, const char* src, int pe) {
    const unsigned char tid = threadIdx.x;
    const int at = threadIdx.x * 256;
    if (tid == 0) nvshmem_putmem(dst + at, src + at, 256, pe);
}

__global__ void else_branch(char* dst, const char* src, int pe, int* count) {
    const int at = threadIdx.x * 256;
    if (threadIdx.x == 0)
        ++*count;
    else
        nvshmem_putmem(dst + at, src + at, 256, pe);
}

__global__ void own_index(char* dst, const char* src, int pe, const unsigned* owner) {
    const int at = threadIdx.x * 256;
    if (threadIdx.x == owner[threadIdx.x / 32]) nvshmem_putmem(dst + at, src + at, 256, pe);
}

__global__ void leader_or_wanted(char* dst, const char* src, int pe, const bool* wanted) {
    const int at = threadIdx.x * 256;
    if (threadIdx.x == 0 || wanted[threadIdx.x]) nvshmem_putmem(dst + at, src + at, 256, pe);
}

__global__ void leader_and_wanted(char* dst, const char* src, int pe, const bool* wanted) {
    const int at = threadIdx.x * 256;
    if (threadIdx.x == 0 && wanted[threadIdx.x]) nvshmem_putmem(dst + at, src + at, 256, pe);
}

__global__ void falls_through(char* dst, const char* src, int pe, int* count) {
    const int at = threadIdx.x * 256;
    switch (threadIdx.x) {
        case 32: ++*count; [[fallthrough]];
        case 0: nvshmem_putmem(dst + at, src + at, 256, pe);
    }
}

__device__ void leave_unless_leader() {
    if (threadIdx.x != 0) return;
}

__global__ void helper_returns(char* dst, const char* src, int pe) {
    const int at = threadIdx.x * 256;
    leave_unless_leader();
    nvshmem_putmem(dst + at, src + at, 256, pe);
}

void launch(char* dst, const char* src, int pe, int* count, const unsigned* owner, const bool* wanted) {
    true_leader<<<1, 512>>>(dst, src, pe);
    reassigned<<<1, 512>>>(dst, src, pe);
    changed_by_reference<<<1, 512>>>(dst, src, pe);
    truncated<<<1, 512>>>(dst, src, pe);
    else_branch<<<1, 512>>>(dst, src, pe, count);
    own_index<<<1, 512>>>(dst, src, pe, owner);
    leader_or_wanted<<<1, 512>>>(dst, src, pe, wanted);
    leader_and_wanted<<<1, 512>>>(dst, src, pe, wanted);
    falls_through<<<1, 512>>>(dst, src, pe, count);
    helper_returns<<<1, 512>>>(dst, src, pe);
}
