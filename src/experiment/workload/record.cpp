#include "experiment/workload/record.h"

#include <set>

#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune::workload {

int callers_in_cta(const Shape& shape) {
    return shape.scope == Group::block ? 1 : shape.threads / (shape.scope == Group::warp ? 32 : 1);
}

std::string describe(const Shape& shape) {
    if (shape.route == Path::copy_engine) return std::string(name_of(shape.route));
    return formatted("{} of {} threads, {} scope, {}", count_of(shape.ctas, "CTA"), shape.threads,
                     name_of(shape.scope), shape.route == Path::staged ? "staged TMA" : "plain");
}

std::string size_text(std::int64_t size) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB"};
    std::size_t unit = 0;
    for (; size > 0 && size % 1024 == 0 && unit + 1 < units.size(); ++unit) size /= 1024;
    return formatted("{} {}", size, units[unit]);
}

bool Batch::is_whole() const {
    return problem.empty() && std::ranges::none_of(readings, &Reading::is_open);
}

std::vector<Shape> Picks::shapes() const {
    std::set<Shape> all(lean.begin(), lean.end());
    all.insert({baseline, winner, plain.value_or(baseline), staged.value_or(baseline),
                unlimited.value_or(baseline)});
    return {all.begin(), all.end()};
}

const Reading* Record::fault_of(const Shape& shape) const {
    for (const Batch& batch : batches) {
        for (const Reading& reading : batch.readings) {
            if (reading.is_fault() && reading.shape == shape) return &reading;
        }
    }
    return nullptr;
}

}  // namespace shmemtune::tune::workload
