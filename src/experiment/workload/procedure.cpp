#include "experiment/workload/procedure.h"

#include <ranges>
#include <set>

#include "experiment/workload/batch.h"
#include "experiment/workload/choice.h"
#include "experiment/workload/grid.h"
#include "support/error.h"
#include "support/format.h"
#include "support/shuffle.h"

namespace shmemtune::tune::workload {
namespace {

class Procedure {
public:
    Procedure(Record& record, const Budget& budget, const Bench& bench)
        : record_(record), budget_(budget), bench_(bench) {}

    void run() {
        for (int fruitless = 0; fruitless < 2;) {
            std::optional<Batch> batch = next_batch();
            record_.is_finished = !batch;
            bench_.store(record_);
            if (!batch || !launch(std::move(*batch))) return;
            bench_.store(record_);
            const Batch& last = record_.batches.back();
            const bool advanced = last.phase == Phase::confirm ? last.is_whole() || has_fault(last)
                                                               : last.problem.empty();
            // What has never started will not start on a second try.
            fruitless = advanced ? 0 : fruitless + (record_.machine ? 1 : 2);
        }
    }

private:
    static bool has_fault(const Batch& batch) {
        return std::ranges::any_of(batch.readings, &Reading::is_fault);
    }

    /// Under a limit of time, if each takes as long as the last did, less so much for each of its
    /// candidates.
    [[nodiscard]] int launches_left(double candidate_seconds) const {
        constexpr int unlimited = 1'000'000;
        const int left = budget_.launches.value_or(unlimited) - std::ssize(record_.batches);
        if (!budget_.seconds) return left;
        double seconds = *budget_.seconds - record_.build_seconds;
        for (const Batch& batch : record_.batches) seconds -= batch.seconds;
        if (!record_.machine) return seconds > 0 ? left : 0;
        const Batch& last = record_.batches.back();
        const double work = last.phase == Phase::confirm ? 0 : last.readings.size();
        const double each = std::max(last.seconds / 3, last.seconds - candidate_seconds * work);
        return static_cast<int>(std::clamp<double>(seconds / std::max(each, 1e-3), 0, left));
    }

    std::optional<Batch> next_batch() {
        if (record_.fault_of(baseline)) return std::nullopt;
        // Launches that confirm have few candidates.
        constexpr double usual_candidate_seconds = 0.01;
        const int left = launches_left(usual_candidate_seconds);
        if (record_.choices.empty() && left > 0) {
            if (auto batch = next_of_search(left)) return batch;
        }
        if (!record_.machine) return std::nullopt;
        if (record_.choices.empty() || a_pick_has_failed())
            record_.choices.push_back(choose(record_, left));
        return left > 0 ? next_of_confirmation() : std::nullopt;
    }

    /// The confirmation has the first call on the budget, if it fits at all; then the control.
    [[nodiscard]] std::optional<Batch> next_of_search(int left) const {
        if (!record_.machine) return searching(Phase::survey);
        const int surely_left = launches_left(0);
        const int spare = left < least_rounds(1)
                              ? surely_left
                              : surely_left - least_rounds(record_.request.sizes.size());
        const Batch& last = record_.batches.back();
        if (left != least_rounds(1)) {
            if (auto rest = rest_of(last)) return rest;
        }
        const int controls = record_.needs_policy() ? 1 : 0;
        if (last.phase < Phase::race && spare > controls)
            return searching(last.phase == Phase::survey ? Phase::refine : Phase::race);
        if (last.phase < Phase::control && controls > 0 && spare > 0)
            return searching(Phase::control);
        return std::nullopt;
    }

    [[nodiscard]] Batch searching(Phase phase) const {
        std::vector<Reading> readings;
        for (const std::int64_t size : record_.request.sizes) {
            const std::vector<Shape> shapes =
                phase == Phase::survey    ? survey_shapes(record_.request, size)
                : phase == Phase::control ? control_shapes(record_, size)
                                          : refined_shapes(record_, size);
            // No later launch of the search would correct a lucky figure of these.
            for (int turn = 0; turn < (phase >= Phase::race ? 2 : 1); ++turn) {
                for (const Shape& shape : shapes) readings.push_back({size, shape});
            }
        }
        return batch_of(phase, phase != Phase::control && record_.needs_policy(), readings);
    }

    /// What a launch that was cut short has left.
    [[nodiscard]] std::optional<Batch> rest_of(const Batch& last) const {
        std::vector<Reading> readings;
        std::ranges::copy_if(last.readings | std::views::drop(1), std::back_inserter(readings),
                             &Reading::is_open);
        Batch rest = batch_of(last.phase, last.adds_policy, readings);
        if (rest.readings.size() == 1) return std::nullopt;
        // One that may hang goes last, where it costs the others nothing.
        std::ranges::stable_sort(rest.readings, {}, &Reading::fate);
        for (Reading& reading : rest.readings) reading = {reading.size, reading.shape};
        return rest;
    }

    [[nodiscard]] bool a_pick_has_failed() const {
        return std::ranges::any_of(record_.choices.back().picks, [&](const Picks& picks) {
            return std::ranges::any_of(picks.shapes(),
                                       [&](const Shape& shape) { return record_.fault_of(shape); });
        });
    }

    [[nodiscard]] std::optional<Batch> next_of_confirmation() const {
        const Choice& choice = record_.choices.back();
        const auto done = static_cast<int>(std::ranges::count_if(
            record_.batches | std::views::drop(choice.first_batch), &Batch::is_whole));
        const int round = choice.splits ? done / 2 : done;
        if (round >= choice.rounds) return std::nullopt;
        const bool is_turn_of_tma = (random_for(choice.first_batch + round, 1)() + done) % 2 == 0;
        std::vector<Reading> readings;
        bool stages = false;
        for (const Picks& picks : choice.picks) {
            std::vector<Shape> shapes = picks.shapes();
            if (record_.machine->is_mapped) shapes.push_back(yardstick);
            for (const Shape& shape : shapes) {
                if (choice.splits && (shape.route == Path::staged) != is_turn_of_tma) continue;
                readings.push_back({picks.size, shape});
                stages |= shape.route == Path::staged;
            }
        }
        Batch batch = batch_of(Phase::confirm, stages && record_.needs_policy(), readings);
        batch.round = round;
        return batch;
    }

    [[nodiscard]] std::mt19937 random_for(std::size_t turn, unsigned use) const {
        std::seed_seq seeds{record_.request.seed, static_cast<std::uint32_t>(turn), use};
        return std::mt19937(seeds);
    }

    /// Without those that have failed, or are new and of a kind that keeps crashing.
    [[nodiscard]] Batch batch_of(Phase phase, bool adds_policy,
                                 std::vector<Reading> readings) const {
        std::set<Shape> barred;
        std::set<Shape> proven{baseline};
        std::map<std::pair<Path, Group>, int> crashes;
        for (const Batch& batch : record_.batches) {
            for (const Reading& reading : batch.readings) {
                if (reading.is_fault()) barred.insert(reading.shape);
                if (reading.fate == Fate::measured) proven.insert(reading.shape);
                crashes[{reading.shape.route, reading.shape.scope}] +=
                    reading.fate == Fate::crashed;
            }
        }
        std::erase_if(readings, [&](const Reading& reading) {
            const Shape& shape = reading.shape;
            return barred.contains(shape) ||
                   (!proven.contains(shape) && crashes[{shape.route, shape.scope}] >= most_crashes);
        });
        std::mt19937 random = random_for(record_.batches.size(), 0);
        shuffle_portably(readings, random);
        // At the largest size, so that the buffers are made once.
        readings.insert(readings.begin(), {record_.request.sizes.back(), baseline});
        return {.phase = phase,
                .adds_policy = adds_policy,
                .readings = std::move(readings),
                .name = formatted("{:03}-{}", record_.batches.size() + 1, name_of(phase))};
    }

    /// False if it was interrupted.
    bool launch(Batch batch) {
        const LaunchResult result = bench_.launch(batch);
        if (result.status == LaunchResult::interrupted) return false;
        if (auto machine = read_batch(record_.request.call, bench_.placement, result, batch)) {
            if (record_.machine) require_same(*machine);
            if (!record_.machine) record_.machine = std::move(machine);
            condemn_repeats(batch);
        }
        record_.batches.push_back(std::move(batch));
        return true;
    }

    void require_same(Machine now) const {
        now.tma_obstacle = record_.machine->tma_obstacle;
        if (now == *record_.machine) return;
        throw UserError(
            "the GPU, NVSHMEM or the placement is not what this run began with, so its launches "
            "would not belong together; start anew, with another --out");
    }

    /// One that is unclear in two launches running has hung, or prints nothing.
    void condemn_repeats(Batch& batch) const {
        if (record_.batches.empty()) return;
        for (const Reading& before : record_.batches.back().readings) {
            if (before.fate != Fate::unclear) continue;
            for (Reading& now : batch.readings) {
                if (now.fate == Fate::unclear && now.shape == before.shape)
                    now.fate = Fate::crashed;
            }
        }
    }

    Record& record_;
    const Budget& budget_;
    const Bench& bench_;
};

}  // namespace

void search(Record& record, const Budget& budget, const Bench& bench) {
    if (!record.is_finished) Procedure(record, budget, bench).run();
}

}  // namespace shmemtune::tune::workload
