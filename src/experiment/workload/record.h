#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/names.h"

/// All that a search of our own benchmark was asked, saw and decided.
namespace shmemtune::tune::workload {

inline constexpr auto tma_policy = "NVSHMEM_TMA_POLICY";
inline constexpr auto tma_enabled = "ENABLE";

enum class Call { put, get, put_signal };
enum class Path { plain, staged, copy_engine };
enum class Group { block, warp, thread };

constexpr auto names_of(Call /*unused*/) {
    return std::to_array<std::string_view>({"put", "get", "put-signal"});
}
constexpr auto names_of(Path /*unused*/) {
    return std::to_array<std::string_view>({"plain", "staged", "cudaMemcpyAsync"});
}
constexpr auto names_of(Group /*unused*/) {
    return std::to_array<std::string_view>({"block", "warp", "thread"});
}

/// One way to move a message. The simpler of two is the lesser.
struct Shape {
    int ctas = 0;
    Path route = Path::plain;
    Group scope = Group::block;
    int threads = 0;
    bool per_sm = false;  ///< `ctas` is for each SM, until a launch has told how many there are.

    auto operator<=>(const Shape&) const = default;
};

/// The default geometry of NVIDIA's perftests.
inline constexpr Shape baseline{32, Path::plain, Group::block, 256};
inline constexpr Shape yardstick{0, Path::copy_engine};

/// The groups of one CTA, which each make their own call.
int callers_in_cta(const Shape& shape);

/// "132 CTAs of 256 threads, block scope, staged TMA".
std::string describe(const Shape& shape);

/// "256 MiB", or all the bytes where that would not be exact.
std::string size_text(std::int64_t size);

struct Request {
    Call call = Call::put;
    std::vector<std::int64_t> sizes;  ///< Ascending.
    std::optional<int> max_ctas;
    bool rotates = false;
    double threshold = 0.02;
    std::uint32_t seed = 0;
    std::string own_policy;  ///< The user's NVSHMEM_TMA_POLICY. Empty if they set none.

    [[nodiscard]] bool allows(const Shape& shape) const {
        return shape.route != Path::copy_engine && shape.ctas <= max_ctas.value_or(shape.ctas);
    }
};

/// As the first launch that started told it.
struct Machine {
    std::string gpu;
    std::string nvshmem;
    int sms = 0;
    std::int64_t l2_bytes = 0;
    int pes = 0;
    int hosts = 0;
    bool is_mapped = false;
    bool shares_gpu = false;
    std::string tma_obstacle;  ///< Empty where TMA can run.

    bool operator==(const Machine&) const = default;
};

/// `unclear`: its result is missing, or the launch's time ran out in it. It gets one more try.
enum class Fate { unreached, unclear, measured, skipped, failed, crashed };

constexpr auto names_of(Fate /*unused*/) {
    return std::to_array<std::string_view>(
        {"unreached", "unclear", "measured", "skipped", "failed", "crashed"});
}

/// One candidate in one launch.
struct Reading {
    std::int64_t size = 0;
    Shape shape;
    Fate fate = Fate::unreached;
    double speed = 0;  ///< In GB/s: the median repetition of the slowest pair.
    std::string reason;

    [[nodiscard]] bool is_open() const { return fate <= Fate::unclear; }
    [[nodiscard]] bool is_fault() const { return fate >= Fate::failed; }
};

/// `probe` asks the nodes for their GPU. `control` repeats plain candidates without the TMA policy.
enum class Phase { probe, survey, refine, race, control, confirm };

constexpr auto names_of(Phase /*unused*/) {
    return std::to_array<std::string_view>(
        {"probe", "survey", "refine", "race", "control", "confirm"});
}

/// One launch.
struct Batch {
    Phase phase = Phase::survey;
    bool adds_policy = false;       ///< It runs under NVSHMEM_TMA_POLICY=ENABLE by our doing.
    std::vector<Reading> readings;  ///< In their order. The first only warms the GPU up.
    int round = 0;                  ///< Of the confirmation.
    std::string name;               ///< Of its logs.
    double seconds = 0;
    std::string problem;  ///< Why none of it counts, where no candidate is to blame.

    [[nodiscard]] bool is_whole() const;
};

/// What the search puts forward for one size.
struct Picks {
    std::int64_t size = 0;
    Shape winner = baseline;
    std::optional<Shape> plain;  ///< The fastest of each route.
    std::optional<Shape> staged;
    std::optional<Shape> unlimited;  ///< The fastest of all, if --max-ctas rules it out.
    std::vector<Shape> lean;         ///< Around the fewest CTAs that reach 90% of the peak.

    /// Each once, with the baseline.
    [[nodiscard]] std::vector<Shape> shapes() const;
};

/// Fixed before the launches that test it.
struct Choice {
    std::vector<Picks> picks;
    std::size_t first_batch = 0;
    int rounds = 0;
    bool splits = false;  ///< A round is two launches, so that only TMA runs under its policy.
    std::optional<std::int64_t> only_size;  ///< So few rounds can test no more than this one.
};

struct Record {
    Request request;
    std::optional<Machine> machine;
    std::vector<Batch> batches;
    std::vector<Choice> choices;  ///< A new one follows when a pick fails. The last holds.
    double build_seconds = 0;
    bool is_finished = false;

    /// Its first fault at any size, which bars it at all of them. Null if it has none.
    [[nodiscard]] const Reading* fault_of(const Shape& shape) const;

    /// Whether TMA may run, but only under a policy that the user does not have.
    [[nodiscard]] bool needs_policy() const {
        return request.own_policy.empty() && (!machine || machine->tma_obstacle.empty());
    }
};

}  // namespace shmemtune::tune::workload
