// The example's dispatch in 320 configurations, under the TMA policy that is set.
#include "../../../examples/tune/dispatch.cuh"
#include "sweep.h"

int main() {
    const char* policy = std::getenv("NVSHMEM_TMA_POLICY");
    require(policy != nullptr, "set NVSHMEM_TMA_POLICY");
    start_pes();
    int* slots = static_cast<int*>(nvshmem_calloc(2 * words + 1, sizeof(int)));
    int* source = slots + words;
    int* done = source + words;
    fill(source, words);
    nvshmem_barrier_all();
    if (nvshmem_my_pe() == 0) {
        sweep(
            std::string("dispatch policy=") + policy,
            {{"scope", {0, 1}, {"block", "warp"}},
             {"ctas", {8, 16, 32, 64, 132, 264, 528, 1056}},
             {"threads", {64, 128, 256, 512, 1024}},
             {"pieces", {1, 2, 4, 7}}},
            [&](const Values& values) {
                dispatch(slots, source, {values[0] == 1, values[1], values[2], values[3]});
            },
            [&] {
                return wrong_values(static_cast<float*>(nvshmem_ptr(slots, 1)),
                                    reinterpret_cast<float*>(source), words);
            });
        nvshmem_int_p(done, 1, 1);
        nvshmem_quiet();
    } else {
        sleep_until_set(done);
    }
    return stop_pes(true);
}
