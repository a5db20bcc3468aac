#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advice/nics/delivery.h"

namespace shmemtune {

/// Points into the Node that it was made from.
struct NicAdvice {
    std::optional<Transport> transport;
    std::vector<const Gpu*> gpus;  ///< By local PE.
    PortSurvey ports;

    /// Set where the transport leaves nothing to decide.
    std::string nothing_to_map;

    Mapping mapping;       ///< The best. It is conditional while a fact is missing.
    Mapping several_each;  ///< The other choice, while the user has not made one.

    /// What NVSHMEM picks, for each of DeepEP's modes or once.
    std::vector<Prediction> current;
    std::vector<Prediction> by_default;  ///< Empty if the user has no NIC setting.
    bool current_is_best = false;
    bool order_is_assumed = false;

    std::optional<Delivery> delivery;
    std::vector<MissingFact> missing;  ///< Any of these withholds the exports.
    Findings findings;
};

enum class DeliveryChoice { simplest, per_rank };

/// Throws UserError if the job names a GPU or a NIC that the node lacks.
NicAdvice advise_nics(const Node& node, const Job& job, std::optional<Transport> transport,
                      DeliveryChoice choice = DeliveryChoice::simplest);

/// The transport that the flags or the user's settings name, if they name one.
std::optional<Transport> stated_transport(const Node& node, const Job& job);

}  // namespace shmemtune
