#include "measure/catalogue/own_tests.h"

#include <array>
#include <map>

#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using enum RunSpec::Needs;

constexpr std::string_view bandwidth = "sizes=4:33554432 scopes=block ctas=32 threads=1024";
constexpr std::string_view tma = "sizes=16:33554432 scopes=block ctas=32 threads=256";
constexpr std::string_view latency = "sizes=4:65536 scopes=thread,warp,block threads=1024";
constexpr std::string_view many_threads = "scopes=thread ctas=32 threads=256";
constexpr std::string_view completion = "sizes=4096 ctas=1 threads=128";
constexpr std::string_view collective = "sizes=4:1048576 scopes=block threads=256";

/// A get with no fence after it rotates its source, or it would time the reader's L1 cache.
constexpr std::array<OwnTest, 25> all_tests{{
    {"put_bw", bandwidth},
    {"get_bw", "sizes=4:33554432 scopes=block ctas=32 threads=1024 rotate=1"},
    {"put_latency", latency},
    {"get_latency", latency},
    {"memcpy_bw", "sizes=4:33554432"},
    {"p_rate", many_threads},
    {"p_latency", ""},
    {"g_latency", "rotate=1"},
    {"message_rate", "sizes=8:1024 scopes=thread,warp,block ctas=32 threads=256"},
    {"put_signal_bw", bandwidth},
    {"put_signal_latency", latency},
    {"put_signal_ping_pong", latency},
    {"atomic_latency", ""},
    {"atomic_rate", many_threads},
    {"fetch_latency", ""},
    {"fetch_rate", many_threads},
    {"quiet_cost", completion, pairs, true},
    {"fence_cost", completion, pairs, true},
    {"flush_cost", completion, pairs, true},
    {"put_staged_bw", tma, pairs, true},
    {"get_staged_bw", "sizes=16:33554432 scopes=block ctas=32 threads=256 rotate=1", pairs, true},
    {"put_direct_bw", tma, pairs, true},
    {"barrier", "scopes=thread,warp,block threads=256", any_pes},
    {"alltoall", collective, any_pes},
    {"allreduce", collective, any_pes},
}};

constexpr std::array<Suite, 9> all_suites{{
    {"sanity", "put_bw get_bw put_latency get_latency", "", "put and get bandwidth and latency"},
    {"peak", "memcpy_bw put_bw put_staged_bw",
     "sizes=268435456 ctas=32,1sm,2sm threads=256,512,1024",
     "the best geometry at 256 MiB, beside cudaMemcpyAsync"},
    {"tma", "put_bw put_staged_bw put_direct_bw get_bw get_staged_bw",
     "sizes=1024:268435456 ctas=32 threads=256", "plain, staged and direct transfers side by side"},
    {"scalar", "p_rate p_latency g_latency message_rate", "",
     "scalar puts and gets, and message rate"},
    {"signal", "put_signal_bw put_signal_latency put_signal_ping_pong", "", "put-with-signal"},
    {"atomics", "atomic_latency atomic_rate", "", "atomic add"},
    // Apart, since ibrc without GDRCopy ends the program at the first of these.
    {"fetching", "fetch_latency fetch_rate", "", "atomic fetch-add and compare-swap"},
    {"completion", "quiet_cost fence_cost flush_cost", "",
     "quiet, fence and flush, by who calls them"},
    {"collectives", "barrier alltoall allreduce", "", "barrier, all-to-all and all-reduce"},
}};

template <typename Number>
std::string listed(const std::vector<Number>& numbers) {
    std::vector<std::string> items;
    for (const Number number : numbers) items.push_back(std::to_string(number));
    return join(items, ",");
}

CommandLine arguments_of(const OwnTest& test, std::string_view suite_settings, const Sweep& sweep) {
    std::map<std::string_view, std::string> values;
    for (const std::string_view word : words(test.defaults))
        values[split(word, '=')[0]] = split(word, '=')[1];
    // A test takes only the keys that it has defaults for.
    const auto change = [&](std::string_view key, std::string_view value) {
        if (!value.empty() && values.contains(key)) values[key] = value;
    };
    for (const std::string_view word : words(suite_settings))
        change(split(word, '=')[0], split(word, '=')[1]);
    change("sizes", listed(sweep.sizes));
    if (test.defaults != many_threads) change("scopes", join(sweep.scopes, ","));
    change("ctas", join(sweep.ctas, ","));
    change("threads", listed(sweep.threads));
    CommandLine arguments{std::string(test.name)};
    for (const auto& [key, value] : values) arguments.push_back(formatted("{}={}", key, value));
    return arguments;
}

CommandLine common_arguments(const Sweep& sweep) {
    CommandLine arguments{formatted("repetitions={}", repetitions)};
    if (sweep.iterations) arguments.push_back(formatted("iterations={}", *sweep.iterations));
    if (!sweep.gpus.empty()) arguments.push_back("gpus=" + listed(sweep.gpus));
    if (sweep.rotate) arguments.emplace_back("rotate=1");
    if (sweep.grid_barrier) arguments.emplace_back("grid-barrier=1");
    if (sweep.force_waits) arguments.emplace_back("force-waits=1");
    return arguments;
}

}  // namespace

std::span<const OwnTest> own_tests() {
    return all_tests;
}

std::span<const Suite> suites() {
    return all_suites;
}

std::optional<RunSpec> own_run(std::string_view name, const Sweep& sweep) {
    const auto found = std::ranges::find(all_suites, name, &Suite::name);
    const Suite suite = found != all_suites.end() ? *found : Suite{name, name};
    RunSpec run{.name = std::string(name), .arguments = common_arguments(sweep), .needs = any_pes};
    for (const std::string_view member : words(suite.tests)) {
        const auto test = std::ranges::find(all_tests, member, &OwnTest::name);
        if (test == all_tests.end()) return std::nullopt;
        std::ranges::move(arguments_of(*test, suite.settings, sweep),
                          std::back_inserter(run.arguments));
        run.tests.emplace_back(member);
        run.needs = std::min(run.needs, test->needs);
        run.wants_tma |= test->wants_tma;
    }
    return run.tests.empty() ? std::nullopt : std::optional(run);
}

}  // namespace shmemtune
