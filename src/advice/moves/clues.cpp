#include "advice/moves/clues.h"

#include <algorithm>
#include <array>

#include "advice/moves/kernel_names.h"
#include "support/duration.h"
#include "support/format.h"
#include "support/readable_number.h"

namespace shmemtune::moves {

std::string clue_text(const Clue& clue) {
    if (!clue.value) return "unknown";
    const double value = *clue.value;
    switch (clue.unit) {
        case ClueUnit::share: return formatted("{:.0f}%", 100 * value);
        case ClueUnit::bytes: return in_binary_units(value);
        case ClueUnit::nanoseconds: return nanoseconds_text(value);
        case ClueUnit::yes_no: return value > 0 ? "yes" : "no";
        case ClueUnit::number: break;
    }
    return three_digits(value);
}

std::optional<bool> shows_nvshmem(const CounterProfile& profile) {
    if (std::ranges::any_of(profile.kernels, is_nvshmem, &KernelCounters::name)) return true;
    return std::nullopt;
}

bool shows_llm(const CounterProfile& profile) {
    return std::ranges::any_of(profile.kernels, is_attention, &KernelCounters::name);
}

}  // namespace shmemtune::moves
