#include "measure/profile/profile_files.h"

#include <filesystem>
#include <fstream>
#include <set>
#include <tuple>

#include "measure/profile/ncu_csv.h"
#include "measure/profile/ncu_values.h"
#include "measure/timeline/nsys_reader.h"
#include "support/duration.h"
#include "support/error.h"
#include "support/format.h"
#include "support/input_file.h"
#include "support/line_reader.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune {
namespace {

ProfileFormat format_of_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return profile_format(file, path);
}

CounterProfile read_csv_file(const std::string& path) {
    std::ifstream file = open_input(path);
    return read_ncu_csv(file, path);
}

void merge_condition(std::string& into, const std::string& more) {
    if (into != more) into = into.empty() || more.empty() ? "" : "mixed";
}

CounterProfile read_step(const std::string& folder, const ProfileStep& step) {
    CounterProfile whole;
    for (const std::string& file : step.files)
        merge_counters(whole, read_csv_file(std::filesystem::path(folder) / file));
    if (step.patches_code) {
        for (KernelCounters& kernel : whole.kernels) {
            std::erase_if(kernel.mean, [](const auto& counter) {
                return counter.first.starts_with("gpu__time_duration");
            });
            kernel.shortest_ns = kernel.longest_ns = 0;
        }
    }
    return whole;
}

auto identity_of(const KernelCounters& kernel) {
    return std::tie(kernel.signature, kernel.grid, kernel.block);
}

/// Counting adds a few microseconds to a launch, and times vary from one run to the next.
bool is_untypical(double counted_ns, double timed_ns) {
    const auto [shorter, longer] = std::minmax(counted_ns, timed_ns);
    return longer > 1.5 * shorter + 3000;
}

/// A run counts only a kernel's first launches, which may be a warm-up or have another grid. What
/// does not stand for the timed launches is dropped, so that nothing takes it for the kernel's.
void keep_typical(CounterProfile& counted, CounterProfile& timed) {
    std::set<std::string> names;
    for (const KernelCounters& kernel : counted.kernels) names.insert(kernel.name);
    for (KernelCounters& kernel : timed.kernels) {
        if (!names.contains(kernel.name)) continue;
        const auto own = std::ranges::find(counted.kernels, identity_of(kernel), identity_of);
        if (own == counted.kernels.end()) {
            kernel.uncounted = "the launches that were counted have another grid or block";
            continue;
        }
        const auto first = own->mean.find(duration_metric);
        const auto all = kernel.mean.find(duration_metric);
        if (first == own->mean.end() || all == kernel.mean.end() ||
            !is_untypical(first->second, all->second)) {
            continue;
        }
        kernel.uncounted =
            formatted("the launches that were counted take {} on average, and so are not typical",
                      nanoseconds_text(first->second));
        counted.kernels.erase(own);
    }
}

}  // namespace

ProfileFormat profile_format(std::istream& input, const std::string& name) {
    std::string start(64, '\0');
    input.read(start.data(), std::ssize(start));
    if (start.starts_with(std::string_view("NVR\0", 4))) return ProfileFormat::ncu_report;
    if (start.starts_with("NVIDIA Tegra Profiler") || start.starts_with("SQLite format") ||
        name.ends_with(".nsys-rep") || name.ends_with(".qdrep")) {
        return ProfileFormat::nsys_report;
    }
    input.clear();
    input.seekg(0);
    LineReader lines(input, name);
    bool has_messages = false;
    for (std::string line; lines.next(line);) {
        if (is_ncu_heading(line)) return ProfileFormat::ncu_csv;
        if (timeline::is_nsys_heading(line)) return ProfileFormat::nsys_text;
        has_messages |= contains(line, "==PROF==") || contains(line, "==ERROR==") ||
                        contains(line, "==WARNING==");
    }
    return has_messages ? ProfileFormat::ncu_csv : ProfileFormat::unknown;
}

bool is_profile(const std::string& path) {
    if (is_profile_run(path)) return true;
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return false;
    try {
        const ProfileFormat format = format_of_file(path);
        return format == ProfileFormat::ncu_csv || format == ProfileFormat::ncu_report;
    } catch (const InputError&) {
        return false;  // Whoever reads it next says what is wrong.
    }
}

std::string ncu_export_command(const std::string& ncu, const std::string& report) {
    return shell_command(
        {ncu, "--import", report, "--csv", "--page", "raw", "--print-units", "base"});
}

CounterProfile load_counters(const std::string& path) {
    if (is_profile_run(path)) {
        const ProfileRun run = load_profile_run(path);
        if (run.steps.empty()) throw InputError(path, 0, "holds no finished launch");
        return read_run_counters(profile_folder(path), run).counters;
    }
    if (std::error_code error; std::filesystem::is_directory(path, error))
        throw InputError(path, 0, "is not a run of `shmemtune profile`");
    if (format_of_file(path) == ProfileFormat::ncu_report) {
        throw InputError(path, 0,
                         formatted("is a report of Nsight Compute; give the CSV from: {} > {}",
                                   ncu_export_command("ncu", path), shell_quote(path + ".csv")));
    }
    return read_csv_file(path);
}

void merge_counters(CounterProfile& into, CounterProfile more) {
    if (into.kernels.empty()) {
        into = std::move(more);
        return;
    }
    if (more.kernels.empty()) return;
    const auto differ = [](const auto& a, const auto& b) {
        const std::remove_cvref_t<decltype(a)> unknown{};
        return a != b && a != unknown && b != unknown;
    };
    if (differ(into.architecture, more.architecture) || differ(into.gpu_name, more.gpu_name)) {
        throw UserError(formatted("{} and {} are of different GPUs; read one at a time",
                                  into.kernels.front().evidence->file,
                                  more.kernels.front().evidence->file));
    }
    into.architecture = std::max(into.architecture, more.architecture);
    if (into.gpu_name.empty()) into.gpu_name = more.gpu_name;
    into.device.merge(more.device);
    merge_condition(into.replay_mode, more.replay_mode);
    merge_condition(into.clock_control, more.clock_control);
    merge_condition(into.cache_control, more.cache_control);
    std::map<std::tuple<std::string, std::array<int, 3>, std::array<int, 3>>, std::size_t> places;
    for (const KernelCounters& kernel : into.kernels)
        places.emplace(identity_of(kernel), places.size());
    for (KernelCounters& kernel : more.kernels) {
        if (const auto place = places.find(identity_of(kernel)); place != places.end()) {
            KernelCounters& known = into.kernels[place->second];
            if (!known.mean.contains(duration_metric)) {
                known.shortest_ns = kernel.shortest_ns;
                known.longest_ns = kernel.longest_ns;
            }
            known.mean.merge(kernel.mean);
            known.launches = std::max(known.launches, kernel.launches);
        } else {
            into.kernels.push_back(std::move(kernel));
        }
    }
    for (Finding& finding : more.findings) {
        if (std::ranges::count(into.findings, finding.id, &Finding::id) == 0)
            into.findings.push_back(std::move(finding));
    }
}

RunCounters read_run_counters(const std::string& folder, const ProfileRun& run) {
    if (run.steps.empty()) return {};
    RunCounters read{.times = read_step(folder, run.steps.front())};
    for (std::size_t step = 1; step < run.steps.size(); ++step)
        merge_counters(read.counters, read_step(folder, run.steps[step]));
    keep_typical(read.counters, read.times);
    merge_counters(read.counters, read.times);
    if (read.counters.replay_mode != "none")
        read.counters.replay_mode = run.request.replays_kernels ? "kernel" : "application";
    read.counters.clock_control = run.request.clock_control;
    read.counters.cache_control = run.request.cache_control;
    return read;
}

}  // namespace shmemtune
