#include "support/supervisor_guardian.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <set>

#include "support/error.h"
#include "support/file_tree.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// After a failure, for the other ranks to print what they saw of it.
constexpr auto last_words = 250ms;
/// For srun and mpirun to end their remote ranks, before the processes below them are touched.
constexpr auto terminate_all_after = 1500ms;
constexpr auto kill_after = 3s;
/// A process stuck inside the GPU driver ignores even SIGKILL.
constexpr auto give_up_after = 15s;

void require(bool succeeded) {
    if (!succeeded) throw UserError(std::string("cannot start a process: ") + std::strerror(errno));
}

Pipe new_pipe() {
    std::array<int, 2> ends{};
    require(pipe2(ends.data(), O_CLOEXEC) == 0);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<pid_t> descendants(bool children_only) {
    const FileTree files;
    std::multimap<pid_t, pid_t> children;
    for (const std::string& name : files.list("/proc")) {
        const auto pid = parse_count(name);
        if (!pid) continue;
        // "PID (NAME) STATE PARENT ...", where the name may hold anything.
        const std::string stat = files.read("/proc/" + name + "/stat").value_or("");
        const auto fields = words(std::string_view(stat).substr(stat.rfind(')') + 1));
        if (fields.size() > 1) children.emplace(parse_count(fields[1]).value_or(0), *pid);
    }
    std::vector<pid_t> found{getpid()};
    for (std::size_t i = 0; i < (children_only ? 1 : found.size()); ++i) {
        while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
    }
    return {found.begin() + 1, found.end()};
}

[[noreturn]] void become(const Task& task, const TaskPipes& pipes) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(pipes.out.writer.get(), STDOUT_FILENO);
    dup2(pipes.err.writer.get(), STDERR_FILENO);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    clearenv();
    for (const auto& [name, value] : task.environment) setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> arguments;
    for (const std::string& word : task.command)
        arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    execvp(arguments.front(), arguments.data());
    const int error = errno;
    dprintf(STDERR_FILENO, "shmemtune: cannot run %s: %s\n", arguments.front(), strerror(error));
    _exit(error == ENOENT ? CommandResult::not_found : CommandResult::not_runnable);
}

/// The guardian process's own side.
class Watch {
public:
    Watch(int lifeline, std::vector<TaskPipes>& pipes) : lifeline_(lifeline), pipes_(pipes) {
        // Out of reach of what is aimed at shmemtune's terminal, process group or name.
        setsid();
        prctl(PR_SET_NAME, "rank-guardian");
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        close_inherited();
        std::signal(SIGCHLD, SIG_DFL);
        sigset_t awaited;
        sigemptyset(&awaited);
        sigaddset(&awaited, SIGCHLD);
        for (const int number : interrupt_signals) sigaddset(&awaited, number);
        sigprocmask(SIG_BLOCK, &awaited, nullptr);
        signals_ = Descriptor(signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK));
    }

    [[noreturn]] void run(const std::vector<Task>& tasks) noexcept {
        for (std::size_t i = 0; i < tasks.size(); ++i) start(tasks[i], pipes_[i]);
        while (!running_.empty() && failure_ == 0 && !stopping_) wait(1s);
        const auto failed_at = Clock::now();
        while (!running_.empty() && !stopping_ && Clock::now() - failed_at < last_words) wait(20ms);
        end_descendants();
        const auto verdict = static_cast<unsigned char>(failure_);
        send(lifeline_, &verdict, 1, MSG_NOSIGNAL);
        _exit(0);
    }

private:
    /// A copy of one of shmemtune's sockets would hide its death from the other end.
    void close_inherited() const {
        std::set<int> kept{lifeline_};
        for (const auto& [out, err] : pipes_) {
            kept.insert({out.reader.get(), out.writer.get(), err.reader.get(), err.writer.get()});
        }
        for (const std::string& name : FileTree().list("/proc/self/fd")) {
            const auto number = parse_count(name);
            if (number && !kept.contains(*number)) close(*number);
        }
    }

    void start(const Task& task, TaskPipes& pipes) {
        const pid_t pid = fork();
        if (pid == 0) become(task, pipes);
        if (pid > 0) running_.insert(pid);
        if (pid < 0) failure_ = CommandResult::not_runnable;
        pipes.out.writer = Descriptor();
        pipes.err.writer = Descriptor();
    }

    void wait(std::chrono::milliseconds longest) {
        std::array<pollfd, 2> entries{
            {{signals_.get(), POLLIN, 0}, {abandoned_ ? -1 : lifeline_, POLLIN, 0}}};
        poll(entries.data(), entries.size(), static_cast<int>(longest.count()));
        signalfd_siginfo signal{};
        while (read(signals_.get(), &signal, sizeof signal) > 0) {
            if (signal.ssi_signo != SIGCHLD && failure_ == 0) failure_ = Supervised::interrupted;
        }
        reap();
        if (entries[1].revents != 0) {
            char order = 0;
            stopping_ = true;
            abandoned_ = read(lifeline_, &order, 1) <= 0;
        }
        if (abandoned_) discard_output();
    }

    /// Returns whether any child is left.
    bool reap() {
        int status = 0;
        pid_t pid = 0;
        while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
            if (running_.erase(pid) == 0 || failure_ != 0 || stopping_) continue;
            failure_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
        return pid == 0;
    }

    /// A launcher must not block on a full pipe, or die of a closed one, while it ends its ranks.
    void discard_output() const {
        std::array<char, 65536> chunk{};
        for (const auto& [out, err] : pipes_) {
            std::ignore = read(out.reader.get(), chunk.data(), chunk.size());
            std::ignore = read(err.reader.get(), chunk.data(), chunk.size());
        }
    }

    void end_descendants() {
        stopping_ = true;
        const auto start = Clock::now();
        // Once each: on a second signal, mpirun leaves without ending its ranks.
        std::set<pid_t> asked;
        while (reap() && Clock::now() - start < give_up_after) {
            const auto waited = Clock::now() - start;
            for (const pid_t pid : descendants(waited < terminate_all_after)) {
                if (waited >= kill_after) {
                    kill(pid, SIGKILL);
                } else if (asked.insert(pid).second) {
                    kill(pid, SIGTERM);
                }
            }
            wait(50ms);
        }
    }

    int lifeline_;
    std::vector<TaskPipes>& pipes_;
    Descriptor signals_;
    std::set<pid_t> running_;
    int failure_ = 0;
    bool stopping_ = false;
    bool abandoned_ = false;  ///< No one reads the pipes any more.
};

}  // namespace

Guardian::Guardian(const std::vector<Task>& tasks) {
    std::array<int, 2> ends{};
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
    lifeline_ = Descriptor(ends[0]);
    const Descriptor far_end(ends[1]);
    while (pipes_.size() < tasks.size()) pipes_.push_back({new_pipe(), new_pipe()});
    pid_ = fork();
    require(pid_ >= 0);
    if (pid_ == 0) {
        lifeline_ = Descriptor();
        Watch(far_end.get(), pipes_).run(tasks);
    }
    for (auto& [out, err] : pipes_) {
        out.writer = Descriptor();
        err.writer = Descriptor();
    }
}

Guardian::~Guardian() {
    shutdown(lifeline_.get(), SHUT_RDWR);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void Guardian::stop() {
    const char order = 0;
    send(lifeline_.get(), &order, 1, MSG_NOSIGNAL);
}

std::optional<int> Guardian::verdict() {
    unsigned char failure = 0;
    const ssize_t count = recv(lifeline_.get(), &failure, 1, MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
    return count == 1 ? failure : 128 + SIGKILL;
}

}  // namespace shmemtune
