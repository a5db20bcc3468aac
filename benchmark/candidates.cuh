#pragma once

#include <unistd.h>

#include <csignal>

#include "tma.cuh"

// What a search needs beyond the tests: the machine's limits, and which of its many candidates
// was running when a launch died or hung.

inline void print_limits(const Session& session) {
    say("fact name=sms" + field("value", session.gpu.multiProcessorCount));
    say("fact name=l2-bytes" + field("value", session.gpu.l2CacheSize));
    if (const std::string obstacle = obstacle_to_tma(session); !obstacle.empty())
        say("fact name=tma-obstacle" + field("value", obstacle));
}

/// Written beforehand, since a signal handler cannot format it.
inline std::string last_words;

inline void give_up(int /*signal*/) {
    _exit(write(STDOUT_FILENO, last_words.data(), last_words.size()) < 0 ? 2 : 1);
}

/// `limit=SECONDS` ends the process if the candidate hangs.
inline void begin_candidate(const Session& session, const Request& request) {
    if (session.pe == 0) say("fact name=begun" + field("value", request.test));
    const int limit = request.number("limit", 0);
    last_words = "shmemtune-bench error" + field("test", request.test) +
                 field("reason", "it did not end within " + std::to_string(limit) + " s\n");
    std::signal(SIGALRM, give_up);
    alarm(limit);
}

/// Every receiver has checked its data before the candidate counts as ended.
inline void end_candidate(const Session& session, const Request& request) {
    session.barrier();
    alarm(0);
    if (session.pe == 0) say("fact name=ended" + field("value", request.test));
}
