#pragma once

#include <string>
#include <vector>

#include "advice/nics/mapping.h"
#include "nvshmem/nic_choice.h"

namespace shmemtune {

/// What NVSHMEM picks in one scenario.
struct Prediction {
    std::string mode;  ///< DeepEP's "normal" or "low-latency"; empty for any other job.
    NicChoice::Outcome outcome = NicChoice::Outcome::chosen;
    std::string reason;
    Mapping mapping;  ///< Empty unless it was chosen.
    std::vector<PortId> slots;
};

/// Runs settings through the model of NVSHMEM, in every scenario that the evidence leaves open:
/// each plausible libibverbs order, and for DeepEP each way that it forms worlds.
class Forecast {
public:
    Forecast(const Node& node, const std::vector<const Gpu*>& gpus, Transport transport,
             bool deepep);

    /// The likeliest order comes first, with one prediction for each mode.
    [[nodiscard]] std::vector<Prediction> under(const Settings& settings,
                                                const Release& release) const;
    /// The same, where each PE has settings of its own.
    [[nodiscard]] std::vector<Prediction> under_each(const std::vector<Settings>& settings,
                                                     const Release& release) const;

    [[nodiscard]] std::size_t modes() const { return modes_.size(); }
    [[nodiscard]] bool order_is_assumed() const { return order_is_assumed_; }
    [[nodiscard]] const std::vector<PluginPort>& likeliest_order() const {
        return views_.front().ports;
    }

private:
    [[nodiscard]] Prediction predict(const PluginView& view, const std::string& mode,
                                     const std::vector<EffectiveSettings>& settings,
                                     const Release& release) const;

    std::vector<PluginView> views_;
    std::vector<std::size_t> rows_;
    std::vector<std::string> modes_;
    Transport transport_;
    bool order_is_assumed_ = true;
};

}  // namespace shmemtune
