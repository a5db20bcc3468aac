#pragma once

#include <optional>
#include <vector>

#include "advice/nics/forecast.h"
#include "advice/nics/nic_settings.h"

namespace shmemtune {

/// A way to get a mapping, which the model has confirmed in every scenario.
struct Delivery {
    enum class Kind { by_default, environment, per_rank };

    Kind kind;
    Mapping mapping;
    Exports exports;  ///< For all ranks. Per rank, what `exec --nics` does not set.
    std::vector<NicSettings> per_rank;  ///< By local PE.
    std::vector<PortId> slots;          ///< What a shared setting expands to.
    bool needs_written_order = false;   ///< Before 3.9.1 the same exports give another mapping.
};

constexpr auto names_of(Delivery::Kind /*unused*/) {
    return std::to_array<std::string_view>({"default", "environment", "per-rank"});
}

/// Finds the simplest way to a mapping that is as good as the best.
class DeliveryFinder {
public:
    DeliveryFinder(const Forecast& forecast, const Mapper& mapper, const Settings& settings,
                   Transport transport, Release release)
        : forecast_(forecast),
          mapper_(mapper),
          settings_(settings),
          transport_(transport),
          release_(release) {}

    /// `best` holds equally good mappings, the preferred one first.
    [[nodiscard]] std::optional<Delivery> simplest(const std::vector<Mapping>& best) const;
    [[nodiscard]] std::optional<Delivery> per_rank(const std::vector<Mapping>& best) const;

    /// Whether every scenario gives a mapping that is as good as this one.
    [[nodiscard]] bool all_as_good(const std::vector<Prediction>& predictions,
                                   const Mapping& best) const;

private:
    [[nodiscard]] Exports exports_of(const NicSettings& settings) const;
    [[nodiscard]] bool gives(const Exports& exports, const Mapping& mapping,
                             const Release& release) const;
    [[nodiscard]] std::optional<Delivery> left_to_nvshmem(const NicSettings& settings,
                                                          const Mapping& best) const;
    [[nodiscard]] std::optional<Delivery> spelled_out(const std::vector<Mapping>& best,
                                                      bool portable) const;

    const Forecast& forecast_;
    const Mapper& mapper_;
    const Settings& settings_;
    Transport transport_;
    Release release_;
};

}  // namespace shmemtune
