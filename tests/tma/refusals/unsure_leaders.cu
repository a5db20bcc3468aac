// tma: kernel=first_of_each_row expect=refuse line=9
// tma: kernel=first_of_one_row expect=patch
// tma: kernel=polls_to_stop expect=refuse line=17
// tma: kernel=bounds_return_first expect=refuse line=22
// A test that picks one thread in a row picks several in a block of rows, and a polled flag is seen apart.
#include <nvshmemx.h>

__global__ void first_of_each_row(char* p) {
    if (threadIdx.x == 0) nvshmem_putmem(p, p, 65536, 1);
}

__global__ void first_of_one_row(char* p) {
    if (threadIdx.x == 0) nvshmem_putmem(p, p, 65536, 1);
}

__global__ void polls_to_stop(char* p, volatile int* stop) {
    if (*stop) return;
    if (threadIdx.x == 0) nvshmem_putmem(p, p, 65536, 1);
}

__global__ void bounds_return_first(char* p, int n) {
    if (blockIdx.x * blockDim.x + threadIdx.x >= n) return;
    if (threadIdx.x == 0) nvshmem_putmem(p, p, 65536, 1);
}

void launch(char* p, int* stop, int n) {
    first_of_each_row<<<1, dim3(32, n)>>>(p);
    first_of_one_row<<<1, dim3(n)>>>(p);
    polls_to_stop<<<1, 64>>>(p, stop);
    bounds_return_first<<<4, 64>>>(p, n);
}
