// An application to tune: `dispatch block 32 256 1` sends 56 MiB of tokens and checks them.
#include "dispatch.cuh"

#include <string>

int main(int argc, char** argv) {
    constexpr auto usage = "Usage: dispatch warp|block CTAS THREADS PIECES, which divides 896";
    require(argc == 5, usage);
    const Geometry geometry{argv[1] == std::string("warp"), std::atoi(argv[2]), std::atoi(argv[3]),
                            std::atoi(argv[4])};
    require(geometry.by_warp || argv[1] == std::string("block"), usage);
    require(geometry.pieces > 0 && token_words / 4 % geometry.pieces == 0, usage);
    start_pes();
    int* slots = static_cast<int*>(nvshmem_calloc(2 * words, sizeof(int)));
    int* source = slots + words;
    fill(source, words);
    time_on_pe_0(words * sizeof(int), [&] { dispatch(slots, source, geometry); });
    return stop_pes(arrived(slots, words));
}
