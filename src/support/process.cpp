#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <list>

#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::size_t max_output_bytes = std::size_t{8} << 20;
constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};
volatile std::sig_atomic_t caught_signal = 0;

/// Holds back the signals that end us until the children are gone, then lets them act.
class DeferredStop {
public:
    DeferredStop() {
        for (std::size_t i = 0; i < stop_signals.size(); ++i) {
            previous_[i] = std::signal(stop_signals[i], [](int number) { caught_signal = number; });
            if (previous_[i] == SIG_IGN) std::signal(stop_signals[i], SIG_IGN);
        }
    }
    DeferredStop(const DeferredStop&) = delete;
    ~DeferredStop() {
        for (std::size_t i = 0; i < stop_signals.size(); ++i) {
            std::signal(stop_signals[i], previous_[i]);
        }
        if (caught_signal != 0) std::raise(caught_signal);
    }

private:
    std::array<void (*)(int), stop_signals.size()> previous_{};
};

std::vector<char*> c_array(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

std::vector<std::string> entries_of(const Variables& environment) {
    std::vector<std::string> entries;
    for (const auto& [name, value] : environment) entries.push_back(name + "=" + value);
    return entries;
}

std::string find_program(const std::string& name, const std::string& search_path) {
    if (contains(name, "/")) return name;
    for (const std::string_view folder : words(search_path, ":")) {
        std::string path = std::string(folder) + "/" + name;
        if (access(path.c_str(), X_OK) == 0) return path;
    }
    return "";
}

class Child {
public:
    Child(const CommandLine& command, const Variables& environment) {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) {
            result_.status = CommandResult::not_runnable;
            return;
        }
        posix_spawn_file_actions_t files;
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        const std::string program = find_program(command.front(), value_of(environment, "PATH"));
        const int error =
            posix_spawn(&pid_, program.c_str(), &files, &attributes, c_array(command).data(),
                        c_array(entries_of(environment)).data());
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&files);
        close(ends[1]);
        pipe_ = ends[0];
        fcntl(pipe_, F_SETFL, O_NONBLOCK);
        running_ = error == 0;
        result_.status = running_          ? CommandResult::timed_out
                         : error == ENOENT ? CommandResult::not_found
                                           : CommandResult::not_runnable;
    }
    Child(const Child&) = delete;

    ~Child() {
        // No blocking wait: a process stuck inside the GPU driver ignores even SIGKILL.
        if (running_ && kill(-pid_, SIGKILL) == 0) waitpid(pid_, nullptr, WNOHANG);
        if (pipe_ >= 0) close(pipe_);
    }

    /// Collects output, and returns whether the child still runs.
    bool advance() {
        if (!running_) return false;
        int status = 0;
        running_ = waitpid(pid_, &status, WNOHANG) == 0;
        drain();
        if (running_) return true;
        kill(-pid_, SIGKILL);
        result_.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        return false;
    }

    [[nodiscard]] int pipe() const { return at_end_ ? -1 : pipe_; }
    [[nodiscard]] const CommandResult& result() const { return result_; }

private:
    void drain() {
        std::array<char, 65536> chunk{};
        while (!at_end_) {
            const ssize_t count = read(pipe_, chunk.data(), chunk.size());
            if (count < 0) return;
            result_.output.append(chunk.data(), static_cast<std::size_t>(count));
            at_end_ = count == 0 || result_.output.size() >= max_output_bytes;
        }
    }

    pid_t pid_ = -1;
    int pipe_ = -1;
    bool running_ = false;
    bool at_end_ = false;
    CommandResult result_;
};

}  // namespace

std::vector<CommandResult> SystemCommandRunner::run_all(const std::vector<CommandLine>& commands,
                                                        std::chrono::milliseconds limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    const DeferredStop deferred;
    std::list<Child> children;
    for (const CommandLine& command : commands) children.emplace_back(command, environment_);
    while (caught_signal == 0 && std::chrono::steady_clock::now() < deadline) {
        std::vector<pollfd> waiting;
        for (Child& child : children) {
            if (child.advance()) waiting.push_back({child.pipe(), POLLIN, 0});
        }
        if (waiting.empty()) break;
        poll(waiting.data(), waiting.size(), 5);
    }
    std::vector<CommandResult> results;
    for (const Child& child : children) results.push_back(child.result());
    return results;
}

int SystemCommandRunner::become(const CommandLine& command, const Variables& environment) {
    execvpe(command.front().c_str(), c_array(command).data(),
            c_array(entries_of(environment)).data());
    return errno;
}

}  // namespace shmemtune
