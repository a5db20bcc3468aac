#include "experiment/compare/measured.h"

#include <cmath>
#include <set>
#include <sstream>

#include "evidence/log/log_reader.h"
#include "experiment/compare/launch_line.h"
#include "measure/package/store.h"
#include "measure/package/variants.h"
#include "measure/results/benchmark_output.h"
#include "measure/results/pasted_run.h"
#include "measure/results/perftest.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::compare {
namespace {

Unit unit_of_curve(const Curve& curve) {
    using enum Unit::Kind;
    if (const auto unit = parse_unit(curve.unit)) return *unit;
    return {curve.unit, curve.higher_is_better ? rate : time, 1, false};
}

/// 0 unless a perftest's options show that its first sizes moved nothing, and its last did.
std::int64_t idle_below(const Curve& curve, const Side& side,
                        const std::optional<Version>& release) {
    const auto label = [&](const char* name) { return value_of(curve.labels, name); };
    const results::RunOptions options{parse_count(label("ctas")), parse_count(label("threads")),
                                      value_of(side.conditions, "--threadgroup_scope"), release};
    if (!curve.test.starts_with("shmem_") || !options.ctas || curve.points.empty()) return 0;
    const std::int64_t limit = results::smallest_size_moved(curve, options);
    return curve.points.back().size >= limit ? limit : 0;
}

/// Gathers curves into a side's series.
class SeriesCollector {
public:
    explicit SeriesCollector(Side& side) : side_(side) {}

    /// Without a round, a size that is already there gets another launch.
    void add(const Curve& curve, const std::string& placement, std::optional<std::size_t> round) {
        Unit unit = unit_of_curve(curve);
        if (has_binary_gigabytes && unit.name == "GB/s") unit = *parse_unit("GiB/s");
        const std::int64_t least = idle_below(curve, side_, release);
        for (const Point& point : curve.points) {
            if (point.size < least) continue;
            Labels labels = curve.labels;
            labels.insert(point.labels.begin(), point.labels.end());
            if (curve.test != "untitled") labels[condition::test] = curve.test;
            if (!placement.empty()) labels[condition::placement] = placement;
            const auto [place, is_new] =
                places_.try_emplace({labels, unit.kind}, side_.series.size());
            if (is_new) {
                side_.series.push_back({.labels = labels,
                                        .unit = unit,
                                        .size_is_bytes = !curve.size_is_threads,
                                        .idle_below = least});
            }
            Reading reading{unit.microseconds(point.value, point.size)};
            if (point.stddev) {
                reading.scatter =
                    *point.stddev / point.value / std::sqrt(std::max(point.repetitions, 1));
                reading.repetitions = point.repetitions;
            }
            Launches& launches = side_.series[place->second].sizes[point.size];
            launches.emplace(round.value_or(launches.size()), reading);
        }
    }

    bool has_binary_gigabytes = false;
    std::optional<Version> release;

private:
    Side& side_;
    std::map<std::pair<Labels, Unit::Kind>, std::size_t> places_;
};

void learn(Side& side, const std::string& name, const std::string& value) {
    if (value.empty()) return;
    std::string& known = side.conditions[name];
    if (!includes(split(known, ';'), value)) known += known.empty() ? value : ";" + value;
}

void learn_ranks(Side& side, const std::vector<RankPlace>& ranks) {
    std::set<std::string> gpus;
    std::set<std::string> hosts;
    for (const RankPlace& rank : ranks) {
        // A perftest's line that ends before the bus may end inside the name.
        if (!rank.local_pe || !rank.bus_id.empty() || !rank.host.empty())
            gpus.insert(rank.gpu_name);
        hosts.insert(rank.host);
        if (rank.pes) learn(side, condition::pes, std::to_string(*rank.pes));
    }
    for (const std::string& gpu : gpus) learn(side, condition::gpu, gpu);
    for (const std::string& host : hosts) learn(side, "hosts", host);
}

/// Empty unless the lines of two PEs tell.
std::string placement_of(const std::vector<RankPlace>& ranks) {
    std::set<int> pes;
    std::set<std::string> nodes;
    for (const RankPlace& rank : ranks) {
        if (rank.host.empty() && !rank.local_pe) continue;
        pes.insert(rank.pe);
        nodes.insert(rank.local_pe ? std::to_string(rank.pe - *rank.local_pe) : rank.host);
    }
    if (pes.size() < 2 || nodes.size() > pes.size()) return "";
    return nodes.size() == 1 ? "same-node" : nodes.size() == 2 ? "two-node" : "multi-node";
}

/// A perftest lists them in one line. The range of sizes is no condition: each size is matched.
void learn_perftest_options(Side& side, std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
        const auto list =
            contains(line, "number of ctas:") ? text_after(line, "step_factor:") : std::nullopt;
        for (const std::string_view item : words(list.value_or(""), ",")) {
            const auto parts = split(item, ':');
            if (parts.size() < 2 ||
                is_one_of(trim(parts[0]), {"number of ctas", "threads per cta"}))
                continue;
            learn(side, "--" + join(words(parts[0]), "-"), std::string(trim(parts[1])));
        }
    }
}

void learn_arguments(Side& side, const Launch& launch) {
    const CommandLine& program = launch.program;
    for (std::size_t i = 1; i < program.size(); ++i) {
        const auto parts = split(program[i], '=');
        // The benchmark's other arguments are labels of its curves, or change no figure.
        if (launch.kind == ProgramKind::own_benchmark) {
            if (parts.size() == 2 && is_one_of(parts[0], {"iterations", "gpus"}))
                learn(side, formatted("--{}", parts[0]), std::string(parts[1]));
        } else if (program[i].starts_with('-') &&
                   !is_one_of(program[i],
                              {"-b", "-e", "-f", "--min_size", "--max_size", "--step"})) {
            const bool has_value = i + 1 < program.size() && !program[i + 1].starts_with('-');
            learn(side, formatted("--{}", trim(program[i], "-")),
                  has_value ? program[i + 1] : "on");
        }
    }
}

Findings doubts_among(Findings findings, const std::string& name) {
    std::erase_if(findings, [](const Finding& finding) {
        return finding.severity == Severity::note || finding.id == "binary-gigabytes";
    });
    for (Finding& finding : findings)
        finding.message = formatted("`{}`: {}", name, finding.message);
    return findings;
}

Side side_of(const PackageLaunches& launches, std::size_t index) {
    const PackageVariant& variant = launches.variants[index];
    Side side{.name = variant.name,
              .source = Side::Source::package,
              .conditions = variant.settings,
              .complete = {condition::settings, condition::options}};
    for (const auto& [key, value] : variant.build) {
        if (key == "nvshmem") learn(side, condition::release, value);
        if (is_one_of(key, {"prefix", "nvcc", "architecture", "program"})) learn(side, key, value);
    }
    learn(side, condition::gigabyte, "10^9 bytes");
    SeriesCollector collector(side);
    for (const StageLaunches& stage : launches.stages) {
        // Each placement has its own, and one that the other side lacks must not count.
        const auto at_stage = [&](const char* name) {
            return formatted("{}@{}", name, stage.name);
        };
        std::vector<RankPlace> ranks = stage.ranks;
        for (RankPlace& rank : ranks) rank.pes.reset();
        learn_ranks(side, ranks);
        learn(side, at_stage(condition::pes), std::to_string(stage.placement.pes()));
        if (!ranks.empty())
            learn(side, at_stage(condition::shared_gpu), stage.shares_gpu ? "yes" : "no");
        if (index < stage.transports.size())
            learn(side, at_stage(condition::transport), stage.transports[index]);
        for (const RunLaunches& run : stage.runs) {
            if (index < run.started.size()) learn_arguments(side, run.started[index]);
            for (std::size_t round = 0; round < run.rounds.size(); ++round) {
                const LaunchCurves& curves = run.rounds[round].launches[index];
                if (!curves || run.rounds[round].is_split) continue;
                const auto place = launches.interleaved ? std::optional(round) : std::nullopt;
                for (const Curve& curve : *curves) collector.add(curve, stage.name, place);
            }
        }
    }
    return side;
}

bool has_every_launch(const PackageLaunches& launches, std::size_t index) {
    return std::ranges::all_of(launches.stages, [&](const StageLaunches& stage) {
        return !stage.runs.empty() && std::ranges::all_of(stage.runs, [&](const RunLaunches& run) {
            return !run.rounds.empty() &&
                   std::ranges::all_of(run.rounds, [&](const LaunchRound& round) {
                       return static_cast<bool>(round.launches[index]);
                   });
        });
    });
}

/// A collection that broke off counts only against the variants that lost a launch by it.
void blame_unfinished(Variants& variants, const PackageLaunches& launches) {
    const auto found = std::ranges::find(variants.findings, "not-run", &Finding::id);
    if (found == variants.findings.end() || !launches.interleaved) return;
    bool is_placed = false;
    for (std::size_t i = 0; i < variants.sides.size(); ++i) {
        if (has_every_launch(launches, i)) continue;
        Side& side = variants.sides[i];
        side.findings.push_back(*found);
        side.findings.back().message += formatted(" `{}` lacks a launch.", side.name);
        is_placed = true;
    }
    if (is_placed) variants.findings.erase(found);
}

}  // namespace

std::optional<Side> read_output(const std::string& text, const std::string& name) {
    std::istringstream input(text);
    if (read_benchmark_output(input, name).curves.empty()) return std::nullopt;
    input = std::istringstream(text);
    const PastedRun run = read_pasted_run(input, name);
    input = std::istringstream(text);
    const StartupLog log = read_startup_log(input, name);

    Side side{.name = name, .source = Side::Source::output};
    side.findings = doubts_among(run.output.findings, name);
    learn_ranks(side, run.output.ranks);
    learn_perftest_options(side, text);
    const LaunchLines commands = read_launch_lines(text);
    side.has_launch_line = commands.has_launcher;
    for (const auto& [key, value] : commands.conditions) learn(side, key, value);
    if (log.pes.known()) learn(side, condition::pes, std::to_string(*log.pes));
    if (run.shares_gpu.known()) learn(side, condition::shared_gpu, *run.shares_gpu ? "yes" : "no");
    for (const auto& [version, evidence] : log.versions)
        learn(side, condition::release, version.text());
    learn(side, condition::release, value_of(run.output.facts, "nvshmem"));
    learn(side, "mapped", value_of(run.output.facts, "mapped"));
    for (const auto& [transport, evidence] : log.transports)
        learn(side, "remote-transport", std::string(name_of(transport)));

    SeriesCollector collector(side);
    if (log.version.known()) collector.release = *log.version;
    collector.has_binary_gigabytes =
        std::ranges::count(run.output.findings, "binary-gigabytes", &Finding::id) > 0;
    if (collector.has_binary_gigabytes) {
        learn(side, condition::gigabyte, "2^30 bytes");
    } else if (side.conditions.contains(condition::release) || contains(text, "shmemtune-bench ")) {
        learn(side, condition::gigabyte, "10^9 bytes");
    }
    const std::string placement = placement_of(run.output.ranks);
    for (const Curve& curve : run.output.curves) collector.add(curve, placement, std::nullopt);
    return side;
}

Variants read_package(const std::string& path) {
    const Package package = load_package(path);
    const Assessment assessment = assess(package);
    const PackageLaunches launches = launches_of(package, assessment);
    Variants variants{.interleaved = launches.interleaved};
    variants.findings = doubts_among(assessment.findings, path);
    for (const VariedFactor& factor : launches.factors) {
        std::vector<std::string> levels;
        for (const PackageVariant& variant : launches.variants) {
            const std::string level = value_of(variant.levels, factor.name);
            add_once(levels, level);
        }
        if (levels.size() > 1) variants.factors.push_back({factor.name, levels});
    }
    for (std::size_t i = 0; i < launches.variants.size(); ++i)
        variants.sides.push_back(side_of(launches, i));
    blame_unfinished(variants, launches);
    if (variants.sides.size() == 1) variants.sides.front().name = path;
    if (std::ranges::all_of(variants.sides, [](const Side& side) { return side.series.empty(); }))
        throw InputError(path, 0, "holds no valid run; `shmemtune report` says why");
    return variants;
}

}  // namespace shmemtune::compare
