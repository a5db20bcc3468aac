// The linker sends each call of a function NAME to __wrap_NAME; CMakeLists.txt lists them.
#include "fuzz/child_processes.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

extern "C" {
// The counters of coverage, a byte for each edge.
extern unsigned char __start___sancov_cntrs[];
extern unsigned char __stop___sancov_cntrs[];

[[noreturn]] void __real__exit(int status);
pid_t __real_waitpid(pid_t child, int* status, int options);
}

namespace {

unsigned char* counters_of_child = nullptr;

std::size_t counter_count() {
    return __stop___sancov_cntrs - __start___sancov_cntrs;
}

/// The child started with a copy of the parent's counters.
[[clang::no_sanitize("address", "undefined")]] void move_counters(unsigned char* from,
                                                                  unsigned char* to) {
    for (std::size_t i = 0, count = counter_count(); i < count; ++i) {
        if (from[i] == 0) continue;
        to[i] = from[i];
        from[i] = 0;
    }
}

[[noreturn]] void fail(const char* what) {
    std::fprintf(stderr, "ERROR: %s\n", what);
    std::abort();
}

}  // namespace

void shmemtune::fuzz::watch_children() {
    void* memory =
        mmap(nullptr, counter_count(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail("there is no memory for the counters");
    counters_of_child = static_cast<unsigned char*>(memory);
    pthread_atfork(nullptr, nullptr, [] {
        for (const int crash : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP}) std::signal(crash, SIG_DFL);
    });
}

extern "C" {

[[noreturn]] void __wrap__exit(int status) {
    move_counters(__start___sancov_cntrs, counters_of_child);
    __real__exit(status);
}

pid_t __wrap_waitpid(pid_t child, int* status, int options) {
    int own = 0;
    const pid_t ended = __real_waitpid(child, &own, options);
    if (status != nullptr) *status = own;
    // The sanitizers wait for their symbolizer here too, without blocking.
    if (ended <= 0 || options != 0) return ended;
    if (WIFEXITED(own) && WEXITSTATUS(own) != 0) fail("the child process reported the above");
    move_counters(counters_of_child, __start___sancov_cntrs);
    return ended;
}

// No input may start a program, or reach the network.
int __wrap_execvp() {
    fail("a reader starts a program");
}
[[gnu::alias("__wrap_execvp")]] int __wrap_execvpe();
[[gnu::alias("__wrap_execvp")]] int __wrap_posix_spawn();
int __wrap_connect() {
    fail("a reader opens a connection");
}
}
