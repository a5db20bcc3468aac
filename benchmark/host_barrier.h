#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <stdexcept>
#include <string>

/// A barrier for the PEs of one node that keeps off the GPU. NVSHMEM's own spins in a kernel,
/// which takes half of the time from any kernel of over 2 ms on a GPU that PEs share.
class HostBarrier {
public:
    /// `meet` is a barrier that already works.
    void open(const std::string& name, bool leads, int members, const std::function<void()>& meet) {
        if (leads) {
            map(name, O_CREAT | O_EXCL);
            pthread_barrierattr_t attributes;
            pthread_barrierattr_init(&attributes);
            pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
            pthread_barrier_init(barrier_, &attributes, members);
        }
        meet();
        if (!leads) map(name, 0);
        meet();
        if (leads) shm_unlink(name.c_str());
    }

    bool is_open() const { return barrier_ != nullptr; }
    void wait() const { pthread_barrier_wait(barrier_); }

private:
    void map(const std::string& name, int flags) {
        const int file = shm_open(name.c_str(), O_RDWR | flags, 0600);
        void* memory =
            file >= 0 && ftruncate(file, sizeof *barrier_) == 0
                ? mmap(nullptr, sizeof *barrier_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                : MAP_FAILED;
        close(file);
        if (memory == MAP_FAILED)
            throw std::runtime_error("PEs that share a GPU need to share /dev/shm");
        barrier_ = static_cast<pthread_barrier_t*>(memory);
    }

    pthread_barrier_t* barrier_ = nullptr;
};
