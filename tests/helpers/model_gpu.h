#pragma once

#include <cmath>

#include "experiment/workload/batch.h"
#include "experiment/workload/outcome.h"
#include "experiment/workload/procedure.h"
#include "helpers/noise.h"
#include "support/format.h"

namespace shmemtune::test {

/// Prints what the benchmark would, for a made-up GPU that is much like an H100.
struct ModelGpu {
    using Shape = tune::workload::Shape;
    using Path = tune::workload::Path;
    using Group = tune::workload::Group;

    static constexpr int sms = 132;

    enum class Fault { none, wrong_data, crash, hang, silence };

    /// A fixed cost for each call, a speed for each SM, and the memory's limit.
    static double like_h100(std::int64_t size, const Shape& shape) {
        const bool stages = shape.route == Path::staged;
        const double each =
            stages ? 32 : shape.threads / (shape.scope == Group::block ? 52.0 : 60.0);
        const double link = shape.route == Path::copy_engine ? 1500
                            : shape.scope == Group::thread
                                ? 40
                                : std::min(each * shape.ctas, stages ? 1430.0 : 1330.0);
        return size / ((stages ? 2000 : 500) + size / link);
    }

    LaunchResult launch(const tune::workload::Batch& batch) {
        LaunchResult result{.seconds = 2};
        const auto say = [&](const std::string& line) {
            result.out += formatted("shmemtune-bench {}\n", line);
        };
        for (const int pe : {0, 1})
            say(formatted("rank pe={0} pes=2 host=a uuid=GPU-{0} gpu=Model", pe));
        for (const char* fact : {"sms value=132", "l2-bytes value=52428800", "mapped value=yes"})
            say(formatted("fact name={}", fact));
        if (!obstacle.empty()) say("fact name=tma-obstacle value=" + obstacle);
        const std::string arguments = join(batch_arguments(record.request, batch), " ");
        std::size_t index = 0;
        for (const std::string_view test : words(arguments)) {
            if (!contains(test, "@")) continue;
            auto [size, shape] = std::pair(batch.readings[index].size, batch.readings[index].shape);
            ++index;
            if (std::exchange(shape.per_sm, false)) shape.ctas *= sms;
            say(formatted("fact name=begun value={}", test));
            const Fault now = fault(shape, batch);
            if (now == Fault::crash || now == Fault::hang) {
                result.status = now == Fault::hang ? CommandResult::timed_out : 139;
                return result;
            }
            if (now == Fault::wrong_data) {
                say(formatted("error test={} reason=PE 1 found 3 wrong values", test));
                result.status = 1;
            }
            const bool is_slowed = batch.adds_policy && shape.route == Path::plain;
            if (shape.route == Path::staged && !obstacle.empty()) {
                say(formatted("skip test={} reason={}", test, obstacle));
            } else if (now != Fault::silence) {
                say(formatted("point test={} size={} metric=bandwidth unit=GB/s samples={}", test,
                              size,
                              speed(size, shape) * std::exp(noise * random.normal()) /
                                  (is_slowed ? 1 + policy_cost : 1)));
            }
            say(formatted("fact name=ended value={}", test));
        }
        for (const int pe : {0, 1}) say(formatted("done pe={}", pe));
        return result;
    }

    /// Goes on with `record`.
    tune::workload::Outcome tune(const tune::Budget& budget = {}) {
        const auto run = [&](const tune::workload::Batch& batch) {
            return record.batches.size() == interrupts_after
                       ? LaunchResult{LaunchResult::interrupted}
                       : launch(batch);
        };
        search(record, budget, {{}, run, [](const auto& /*record*/) {}});
        return judge(record);
    }

    tune::workload::Record record{{.sizes = {std::int64_t{256} << 20}}};
    std::function<double(std::int64_t, const Shape&)> speed = like_h100;
    std::function<Fault(const Shape&, const tune::workload::Batch&)> fault = [](auto&&...) {
        return Fault::none;
    };
    double noise = 0.002;
    double policy_cost = 0;
    std::string obstacle;
    std::optional<std::size_t> interrupts_after;
    SeededNoise random;
};

}  // namespace shmemtune::test
