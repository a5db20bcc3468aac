// FUZZ_FAMILY names the family of readers. FUZZ_SECONDS, if set, ends the run after that much
// processor time, which unlike libFuzzer's own limit does not depend on the machine's load.
#include <sys/resource.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "fuzz/child_processes.h"
#include "fuzz/harness.h"

namespace {

std::string family;
long most_seconds = 0;

long processor_seconds() {
    long microseconds = 0;
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage used{};
        getrusage(who, &used);
        for (const timeval& time : {used.ru_utime, used.ru_stime})
            microseconds += time.tv_sec * 1'000'000 + time.tv_usec;
    }
    return microseconds / 1'000'000;
}

}  // namespace

/// Debian's Clang libraries have no sanitizer, and so never undo what its headers poison.
extern "C" const char* __asan_default_options() {
    return "allow_user_poisoning=0:quarantine_size_mb=32";
}

extern "C" const char* __ubsan_default_options() {
    return "print_stacktrace=1";
}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    if (const char* name = std::getenv("FUZZ_FAMILY")) family = name;
    if (const char* seconds = std::getenv("FUZZ_SECONDS")) most_seconds = std::atol(seconds);
    if (!shmemtune::fuzz::families().contains(family)) {
        std::cerr << "FUZZ_FAMILY names no family of readers; see scripts/fuzz\n";
        std::exit(2);
    }
    shmemtune::fuzz::watch_children();
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    shmemtune::fuzz::run_input(family, {reinterpret_cast<const char*>(data), size});
    if (most_seconds > 0 && processor_seconds() >= most_seconds) {
        std::cerr << "stat::processor_seconds: " << processor_seconds() << '\n';
        std::raise(SIGUSR1);  // libFuzzer then stops, with its figures.
    }
    return 0;
}
