#include "experiment/workload/grid.h"

#include <ranges>
#include <set>

#include "experiment/workload/standings.h"

namespace shmemtune::tune::workload {
namespace {

constexpr std::array surveyed_counts{1, 2, 4, 8, 16, 32, 64};
constexpr std::array thread_counts{64, 128, 256, 512, 1024};

/// Staging does not depend on the threads, and allows one caller in a CTA.
constexpr std::array<Shape, 6> surveyed_kinds{{
    {0, Path::plain, Group::block, 256},
    {0, Path::plain, Group::block, 1024},
    {0, Path::plain, Group::warp, 256},
    {0, Path::plain, Group::warp, 1024},
    {0, Path::plain, Group::thread, 256},
    {0, Path::staged, Group::block, 256},
}};

/// A CTA moves 20 to 50 GB/s, so a larger share takes milliseconds. Refinement still goes there if
/// few CTAs fill the link.
constexpr std::int64_t largest_surveyed_share = std::int64_t{32} << 20;
/// A thread's share is contiguous, so a warp's loads of larger ones scatter.
constexpr std::int64_t largest_thread_share = 1024;
constexpr std::int64_t smallest_share = 16;
constexpr int assumed_sms = 128;

bool is_worth_trying(const Shape& shape, std::int64_t size) {
    const std::int64_t ctas = std::int64_t{shape.ctas} * (shape.per_sm ? assumed_sms : 1);
    const std::int64_t callers = callers_in_cta(shape);
    if (shape.route == Path::staged && (size % smallest_share != 0 || callers > 1)) return false;
    if (shape.scope == Group::thread && size > ctas * callers * largest_thread_share) return false;
    // Half of its CTAs would have nothing to move.
    return ctas / 2 * callers * smallest_share < size;
}

class Refinement {
public:
    Refinement(const Record& record, std::int64_t size)
        : record_(record), size_(size), standings_(record, size) {}

    std::vector<Shape> shapes() && {
        constexpr int leaders = 5;
        shapes_.insert(baseline);
        if (!standings_.all().empty()) shapes_.insert(standings_.all().front());
        const std::vector<Shape> allowed = standings_.allowed();
        for (const Shape& shape : allowed | std::views::take(leaders)) shapes_.insert(shape);
        for (const Path route : {Path::plain, Path::staged}) {
            const std::vector<Shape> own = standings_.allowed(route);
            if (own.empty()) continue;
            around(own.front());
            for (const double share : {lean_share, standings_.tied_share()}) {
                if (const auto lean = standings_.leanest(share, route)) below(*lean);
            }
        }
        below_rivals(allowed);
        return {shapes_.begin(), shapes_.end()};
    }

private:
    void add_new(const Shape& shape) {
        if (!standings_.speed(shape) && record_.request.allows(shape) &&
            is_worth_trying(shape, size_))
            shapes_.insert(shape);
    }

    /// The nearest counts that its route has been measured at; else none, and twice its own.
    [[nodiscard]] std::pair<int, int> neighbours_of(const Shape& shape) const {
        std::pair counts{0, 2 * shape.ctas};
        for (const Shape& other : standings_.all()) {
            if (other.route != shape.route) continue;
            if (other.ctas < shape.ctas) counts.first = std::max(counts.first, other.ctas);
            if (other.ctas > shape.ctas) counts.second = std::min(counts.second, other.ctas);
        }
        return counts;
    }

    void divide(Shape shape, int low, int high, int parts) {
        for (int part = 1; part < parts; ++part) {
            shape.ctas = low + (high - low) * part / parts;
            if (shape.ctas > low) add_new(shape);
        }
    }

    void vary_group(const Shape& shape) {
        shapes_.insert(shape);
        for (const int threads : thread_counts)
            add_new({shape.ctas, shape.route, shape.scope, threads});
        for (const Group scope : {Group::block, Group::warp, Group::thread})
            add_new({shape.ctas, shape.route, scope, shape.threads});
    }

    void around(const Shape& shape) {
        vary_group(shape);
        const auto [low, high] = neighbours_of(shape);
        divide(shape, low, shape.ctas, 3);
        // Past one on each SM, only whole multiples load the SMs evenly.
        const int sms = record_.machine->sms;
        if (shape.ctas < sms) return divide(shape, shape.ctas, high, 3);
        for (const int each : {3, 4})
            add_new({each * sms, shape.route, shape.scope, shape.threads});
    }

    /// Two such steps narrow the gap from 64 to 132 CTAs down to one.
    void below(const Shape& shape) {
        vary_group(shape);
        const int low = neighbours_of(shape).first;
        if (low < record_.machine->sms) divide(shape, low, shape.ctas, 9);
    }

    /// The kind that is leanest so far may fall off faster than others that also reach the mark.
    void below_rivals(std::vector<Shape> shapes) {
        constexpr std::size_t most_kinds = 3;
        if (shapes.empty()) return;
        const double mark = lean_share * *standings_.speed(shapes.front());
        std::erase_if(shapes, [&](const Shape& shape) {
            return *standings_.speed(shape) < mark || shape.ctas > record_.machine->sms;
        });
        std::ranges::stable_sort(
            shapes, {}, [&](const Shape& shape) { return shape.ctas / *standings_.speed(shape); });
        const auto kind_of = [](const Shape& shape) {
            return Shape{0, shape.route, shape.scope, shape.threads};
        };
        std::set<Shape> kinds;
        for (const Shape& shape : shapes) {
            if (kinds.size() == most_kinds || !kinds.insert(kind_of(shape)).second) continue;
            int low = shape.ctas * 3 / 4;
            for (const Shape& other : standings_.all()) {
                if (kind_of(other) == kind_of(shape) && other.ctas < shape.ctas)
                    low = std::max(low, other.ctas);
            }
            divide(shape, low, shape.ctas, 9);
        }
    }

    const Record& record_;
    std::int64_t size_;
    Standings standings_;
    std::set<Shape> shapes_;
};

}  // namespace

std::vector<Shape> survey_shapes(const Request& request, std::int64_t size) {
    std::set<Shape> shapes{baseline};
    for (const Shape& kind : surveyed_kinds) {
        const auto add = [&](int ctas, bool per_sm) {
            const Shape shape{ctas, kind.route, kind.scope, kind.threads, per_sm};
            if (is_worth_trying(shape, size)) shapes.insert(shape);
        };
        for (const int ctas : surveyed_counts) {
            if (size <= ctas * largest_surveyed_share) add(ctas, false);
        }
        for (const int each : {1, 2}) add(each, true);
        if (request.max_ctas) add(*request.max_ctas, false);
    }
    return {shapes.begin(), shapes.end()};
}

std::vector<Shape> refined_shapes(const Record& record, std::int64_t size) {
    return Refinement(record, size).shapes();
}

std::vector<Shape> control_shapes(const Record& record, std::int64_t size) {
    constexpr std::size_t leaders = 4;
    std::vector<Shape> shapes = Standings(record, size).allowed(Path::plain);
    shapes.resize(std::min(shapes.size(), leaders));
    if (!includes(shapes, baseline)) shapes.push_back(baseline);
    return shapes;
}

}  // namespace shmemtune::tune::workload
