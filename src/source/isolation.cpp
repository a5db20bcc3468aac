#include "source/isolation.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>

#include "source/limits.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

enum class Outcome { died, delivered, refused, out_of_time, out_of_memory };

/// Shared with the child. A pipe would leak into the children of other threads.
struct Mailbox {
    volatile Outcome outcome;  // A signal handler reads it.
    std::size_t size;
    char text[std::size_t{256} << 20];
};

constexpr int checks_per_second = 50;

// Only a child sets these.
Mailbox* mailbox = nullptr;
long first_kibibytes = 0;
int checks = 0;

void post(Outcome outcome, std::string_view text) {
    if (text.size() > sizeof mailbox->text) return post(Outcome::out_of_memory, "");
    mailbox->outcome = Outcome::died;
    std::memcpy(mailbox->text, text.data(), text.size());
    mailbox->size = text.size();
    mailbox->outcome = outcome;
}

[[noreturn]] void finish(Outcome outcome, std::string_view text = "") {
    if (outcome == Outcome::delivered || mailbox->outcome != Outcome::delivered)
        post(outcome, text);
    _exit(0);
}

rusage usage() {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    return used;
}

/// RLIMIT_AS would count the address space of the parent's threads, and of the sanitizers.
void check_limits(int /*signal*/) {
    const rusage used = usage();
    if (used.ru_maxrss - first_kibibytes > limits::memory_mebibytes * 1024) {
        finish(Outcome::out_of_memory);
    }
    if (used.ru_utime.tv_sec + used.ru_stime.tv_sec >= limits::processor_seconds ||
        ++checks > limits::elapsed_seconds * checks_per_second) {
        finish(Outcome::out_of_time);
    }
}

[[noreturn]] void run_child(const std::function<void()>& work) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    close(STDIN_FILENO);  // Or #include "/dev/stdin" would wait on the terminal.
    open("/", O_RDONLY);
    first_kibibytes = usage().ru_maxrss;
    struct sigaction action{};
    action.sa_handler = check_limits;
    action.sa_flags = SA_RESTART;
    sigaction(SIGALRM, &action, nullptr);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    const timeval period{0, 1'000'000 / checks_per_second};
    const itimerval timer{period, period};
    setitimer(ITIMER_REAL, &timer, nullptr);
    try {
        work();
    } catch (const std::bad_alloc&) {
        finish(Outcome::out_of_memory);
    } catch (const UserError& error) {
        refuse(error.what());
    } catch (const std::exception& error) {
        refuse(formatted("internal error: {}", error.what()));
    }
    refuse("the parser gave up on it");
}

}  // namespace

void offer(std::string_view result) {
    post(Outcome::delivered, result);
}

void deliver(std::string_view result) {
    finish(Outcome::delivered, result);
}

void refuse(std::string_view reason) {
    finish(Outcome::refused, reason);
}

std::string run_isolated(const std::string& path, const std::function<void()>& work) {
    const auto failure = [&](const std::string& why) {
        return InputError(path, 0, "cannot be analysed: " + why);
    };
    void* memory = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw failure(std::strerror(errno));
    const auto unmap = [](Mailbox* mapped) { munmap(mapped, sizeof(Mailbox)); };
    const std::unique_ptr<Mailbox, decltype(unmap)> box(static_cast<Mailbox*>(memory), unmap);

    const pid_t child = fork();
    if (child < 0) throw failure(std::strerror(errno));
    if (child == 0) {
        mailbox = box.get();
        run_child(work);
    }
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    const std::string hint = "; look for a runaway template, macro or include";
    switch (box->outcome) {
        case Outcome::delivered: return {box->text, box->size};
        case Outcome::refused: throw failure({box->text, box->size});
        case Outcome::out_of_time:
            throw failure(formatted("it takes more than {} s of processor time, or {} s in all{}",
                                    limits::processor_seconds, limits::elapsed_seconds, hint));
        case Outcome::out_of_memory:
            throw failure(formatted("it needs more than {} MiB{}", limits::memory_mebibytes, hint));
        case Outcome::died: break;
    }
    throw failure("the parser stopped abnormally, most likely on code that nests too deeply");
}

}  // namespace shmemtune
