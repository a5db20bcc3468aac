// Runs the named programs in one pair of PEs. scripts/check-tma writes programs.inc, which holds
// each patched program in a namespace, and lists them. Built with the probe of `tma --verify`, it
// also prints a line for the first TMA copy of each.
#include <cooperative_groups.h>
#include <nvshmem.h>
#include <nvshmemx.h>

#include "programs/harness.h"

struct Program {
    const char* name;
    int (*main)();
};

#ifdef SHMEMTUNE_PROBE_SITES
#undef nvshmemx_give_smem
#define nvshmemx_give_smem(...) (shmemtune_probe::enter_kernel(), nvshmemx_give_smem(__VA_ARGS__))
#endif

#define run_on_two_pes(test) (test(), 0)
#include "programs.inc"
#undef run_on_two_pes

static char** wanted;

static void announce(const char* what, const char* name) {
    meet();
    if (harness::rank == 0) printf("%s %s\n", what, name);
    fflush(stdout);
    meet();
}

static void run(const Program& program) {
    using namespace harness;
    alarm(time_limit_s);
#ifdef SHMEMTUNE_PROBE_SITES
    const unsigned none = 0;
    require_cuda(cudaMemcpyToSymbol(shmemtune_probe::events_seen, &none, sizeof none));
#endif
    announce("started", program.name);
    comparisons = 0;
    program.main();
    meet();
    require(comparisons > 0, "the test compared nothing");
    while (buffer_count > 0) nvshmem_free(buffers[--buffer_count].data - guard_bytes);
    (void)cudaGetLastError();
    announce("passed", program.name);
}

int main(int, char** names) {
    wanted = names + 1;
    return run_on_two_pes([] {
        for (; *wanted != nullptr; ++wanted) {
            for (const Program& program : programs) {
                if (strcmp(program.name, *wanted) == 0) run(program);
            }
        }
    });
}
