// tma: kernel=by_helper expect=refuse line=19
// tma: kernel=by_lambda expect=refuse line=27
// tma: kernel=by_loop expect=refuse line=35
// tma: kernel=unrelated_event expect=refuse line=42
// tma: kernel=ordered_by_event expect=patch
// tma: kernel=either_stream expect=patch
// tma: kernel=helper_with_one_stream expect=patch
// On 3.7 two grids that put may not run at once, however their streams come to differ.
#include <nvshmemx.h>

__global__ void by_helper(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }
__global__ void by_lambda(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }
__global__ void by_loop(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }
__global__ void unrelated_event(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }
__global__ void ordered_by_event(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }
__global__ void either_stream(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }
__global__ void helper_with_one_stream(char* p) { nvshmemx_putmem_block(p, p, 65536, 1); }

void send(char* p, cudaStream_t on) { by_helper<<<1, 64, 0, on>>>(p); }
void send_again(char* p, cudaStream_t on) { helper_with_one_stream<<<1, 64, 0, on>>>(p); }

void halo(char* p, cudaStream_t up, cudaStream_t down) {
    send(p, up);
    send(p, down);
    send_again(p, up);
    send_again(p, up);
    auto go = [&](cudaStream_t on) { by_lambda<<<1, 64, 0, on>>>(p); };
    go(up);
    go(down);
}

void each(char* p, cudaStream_t* streams) {
    for (int i = 0; i < 4; ++i) {
        cudaStream_t next = streams[i];
        by_loop<<<1, 64, 0, next>>>(p);
    }
}

void wait_for_other(char* p, cudaStream_t up, cudaStream_t down, cudaEvent_t ready) {
    unrelated_event<<<1, 64, 0, up>>>(p);
    cudaStreamWaitEvent(down, ready, 0);
    unrelated_event<<<1, 64, 0, down>>>(p);
}

void wait_for_first(char* p, cudaStream_t up, cudaStream_t down, cudaEvent_t done) {
    ordered_by_event<<<1, 64, 0, up>>>(p);
    cudaEventRecord(done, up);
    cudaStreamWaitEvent(down, done, 0);
    ordered_by_event<<<1, 64, 0, down>>>(p);
}

void choose(char* p, cudaStream_t up, cudaStream_t down, bool is_up) {
    if (is_up)
        either_stream<<<1, 64, 0, up>>>(p);
    else
        either_stream<<<1, 64, 0, down>>>(p);
}
