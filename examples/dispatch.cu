// The leader of every warp sends one token to its expert's PE.
#include <nvshmem.h>
#include <nvshmemx.h>

__global__ void dispatch(long* inbox, const long* tokens, const int* expert_pe) {
    const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (threadIdx.x % 32 == 0) {
        nvshmem_long_put_nbi(inbox + warp, tokens + warp, 1, expert_pe[warp]);
    }
}

void send_tokens(long* inbox, const long* tokens, const int* expert_pe, cudaStream_t stream) {
    dispatch<<<128, 256, 0, stream>>>(inbox, tokens, expert_pe);
    nvshmemx_barrier_all_on_stream(stream);
}
