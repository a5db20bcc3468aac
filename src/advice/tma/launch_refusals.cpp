#include "advice/tma/refusals.h"
#include "source/raw_text.h"
#include "support/format.h"

namespace shmemtune::tma {
namespace {

using enum ApiOperation;

bool is_default(const HostValue& stream) {
    return stream.number == 0 || stream.text.empty();
}

bool may_overlap(const LaidOutFile& file, const LaunchSite& one, const LaunchSite& other) {
    if (one.function != other.function || one.place.file != other.place.file) return false;
    if (&one == &other)
        return one.loop_depth > 0 && contains(one.stream.text, "[") &&
               !is_digit(one.stream.text[one.stream.text.find('[') + 1]);
    // The default stream waits for every other, unless that was made not to.
    const bool has_default = is_default(one.stream) || is_default(other.stream);
    if (one.stream.text == other.stream.text ||
        (is_default(one.stream) && is_default(other.stream)) ||
        (has_default && !contains(file.text, "cudaStreamNonBlocking")))
        return false;
    const auto lines = split(file.text, '\n');
    const auto [first, last] = std::minmax(one.place.line, other.place.line);
    for (std::size_t line = first; line < last && line < lines.size(); ++line) {
        for (const std::string_view piece : code_pieces(lines[line])) {
            const bool is_copy = icontains(piece, "async");
            if ((icontains(piece, "sync") && !is_copy) ||
                is_one_of(piece, {"cudaStreamWaitEvent", "else", "case"}))
                return false;
        }
    }
    return true;
}

/// 3.7 keeps one registration for each CTA index, whichever grid made it.
void find_overlapping_grids(const Subject& subject, Obstacles& obstacles) {
    if (subject.target.nvshmem && subject.target.nvshmem->at_least({3, 8})) return;
    const std::vector<Kernel>& kernels = subject.file.source.kernels;
    for (const Kernel& ours : kernels) {
        if (!is_instance(subject.layout, ours)) continue;
        for (const Kernel& theirs : kernels) {
            if (!has_call(theirs.body, {put, get, put_signal, collective})) continue;
            for (const LaunchSite& site : ours.launches) {
                const auto rival =
                    std::ranges::find_if(theirs.launches, [&](const LaunchSite& other) {
                        return may_overlap(subject.file, site, other);
                    });
                if (rival == theirs.launches.end()) continue;
                return add_obstacle(
                    obstacles,
                    {"overlapping-grids",
                     formatted("This launch may run beside {} on another stream. In 3.7 all grids "
                               "share one "
                               "table of registrations, so each would use, or end, the other's.",
                               &*rival == &site
                                   ? "itself"
                                   : formatted("that of line {}",
                                               std::min(site.place.line, rival->place.line))),
                     "State --nvshmem-version 3.8 or newer, or launch both on one stream.",
                     site.place.line > rival->place.line ? site.place : rival->place});
            }
        }
    }
}

}  // namespace

void find_unsafe_launches(const Subject& subject, Obstacles& obstacles) {
    const KernelLayout& layout = subject.layout;
    const bool has_launch =
        std::ranges::count(layout.uses, KernelUse::Kind::launch, &KernelUse::kind) > 0;
    if (!has_launch && layout.obstacles.empty()) {
        add_obstacle(
            obstacles,
            {"no-launch",
             "The file has no launch of the kernel, and each launch must add shared memory.",
             "Launch it from this file, or patch it and its launches by hand.", layout.place});
    }
    find_overlapping_grids(subject, obstacles);
}

}  // namespace shmemtune::tma
