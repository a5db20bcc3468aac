// What the NVSHMEM examples share: starting two PEs, timing PE 0, and checking the data on PE 1.
#pragma once

#include <nvshmem.h>
#include <nvshmemx.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

inline void choose_gpu(int local_rank) {
    int gpus = 0;
    CUDA_CHECK(cudaGetDeviceCount(&gpus));
    CUDA_CHECK(cudaSetDevice(local_rank % gpus));
}

// Under mpirun each process is a PE. Alone, the program forks its second one.
inline void start_pes() {
    if (const char* local_rank = std::getenv("OMPI_COMM_WORLD_LOCAL_RANK")) {
        setenv("NVSHMEM_BOOTSTRAP_PMI", "PMIX", 0);
        choose_gpu(std::atoi(local_rank));
        nvshmem_init();
        require(nvshmem_n_pes() == 2, "this example takes two PEs");
        return;
    }
    setenv("NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo", 0);
    setenv("NVSHMEM_REMOTE_TRANSPORT", "none", 0);
    int ends[2];
    require(pipe(ends) == 0, "no pipe");
    const pid_t child = fork();
    require(child >= 0, "no second process");
    const int rank = child == 0 ? 1 : 0;
    close(ends[rank]);
    choose_gpu(rank);

    nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
    require(rank == 0 ? nvshmemx_get_uniqueid(&id) == 0 && write(ends[1], &id, sizeof id) > 0
                      : read(ends[0], &id, sizeof id) == sizeof id,
            "no unique ID");
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    nvshmemx_set_attr_uniqueid_args(rank, 2, &id, &attributes);
    require(nvshmemx_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes) == 0,
            "NVSHMEM does not start");
}

// On a shared GPU, a rank that spins in a barrier under ncu starves the rank that it waits for.
inline void let_pe_1_arrive_first() {
    if (nvshmem_my_pe() == 0 && std::getenv("OMPI_COMM_WORLD_LOCAL_RANK") != nullptr)
        usleep(200000);
}

// The exit status: a forked PE's failure is also its parent's.
inline int stop_pes(bool passed) {
    let_pe_1_arrive_first();
    nvshmem_finalize();
    int child_status = 0;
    wait(&child_status);
    return passed && child_status == 0 ? 0 : 1;
}

inline void sleep_until_set(const int* flag) {
    for (int seen = 0; seen == 0;) {
        usleep(20000);
        CUDA_CHECK(cudaMemcpy(&seen, flag, sizeof seen, cudaMemcpyDeviceToHost));
    }
}

// PE 1 sleeps meanwhile. NVSHMEM's barrier spins in a kernel, which on a shared GPU takes time from
// PE 0; WAIT_ON_DEVICE=1 shows how much.
template <typename Launch>
void time_on_pe_0(size_t bytes, Launch launch) {
    int* done = static_cast<int*>(nvshmem_calloc(1, sizeof(int)));
    nvshmem_barrier_all();
    if (nvshmem_my_pe() == 0) {
        const float time = median_microseconds(launch);
        std::printf("time %.3f us, %.1f GB/s\n", time, bytes / time / 1000);
        nvshmem_int_p(done, 1, 1);
        nvshmem_quiet();
        let_pe_1_arrive_first();
    } else if (std::getenv("WAIT_ON_DEVICE") == nullptr) {
        sleep_until_set(done);
    }
    nvshmem_barrier_all();
    nvshmem_free(done);
}

__host__ __device__ inline int pattern(size_t index) {
    return static_cast<int>(index * 2654435761U >> 3 & 0xfffffff) + 1;
}

static __global__ void fill_with_pattern(int* data, size_t count) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        data[i] = pattern(i);
}

static __global__ void count_wrong(const int* data, size_t count, int factor, unsigned* wrong) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        if (data[i] != factor * pattern(i)) atomicAdd(wrong, 1);
    }
}

inline void fill(int* data, size_t count) {
    fill_with_pattern<<<256, 256>>>(data, count);
    CUDA_CHECK(cudaDeviceSynchronize());
}

// Whether PE 1 holds the pattern, times `factor`.
inline bool arrived(const int* data, size_t count, int factor = 1) {
    return nvshmem_my_pe() != 1 || is_right([&](unsigned* wrong) {
               count_wrong<<<256, 256>>>(data, count, factor, wrong);
           });
}
