#include "cli/rail_planning.h"

#include "advice/nics/nic_advice.h"
#include "support/error.h"
#include "support/format.h"
#include "views/prose.h"

namespace shmemtune {
namespace {

NicAdvice advice_for(const Node& node, Job job) {
    job.ports = PortUse::subset;
    if (job.gpus.empty()) {
        for (const Gpu& gpu : node.gpus) job.gpus.push_back(gpu.index);
    }
    NicAdvice advice = advise_nics(node, job, stated_transport(node, job).value_or(Transport::ibrc),
                                   DeliveryChoice::per_rank);
    const auto refuse = [&](const std::string& why) {
        return UserError(formatted("the rails of {} cannot be planned. {}", node.hostname, why));
    };
    if (!advice.missing.empty()) throw refuse(explain(advice.missing.front()));
    if (!advice.delivery) throw refuse("No setting gives a PE a chosen NIC under this transport.");
    for (const ConfigEdit& edit : advice.delivery->exports.config_edits) {
        throw refuse(
            formatted("{} sets {}, which would override each rail's NIC.", edit.path, edit.name));
    }
    return advice;
}

}  // namespace

RailPlan plan_rails(const StageAssessment& preflight, const Job& job) {
    if (preflight.nodes.size() != 2)
        throw UserError("the rails cannot be planned without a snapshot of each node");
    RailPlan plan;
    for (Node node : preflight.nodes) {
        assume_newest_if_unknown(node, "rails");
        const NicAdvice advice = advice_for(node, job);
        if (!plan.rails.empty() && plan.rails.size() != advice.gpus.size()) {
            throw UserError(
                formatted("one node has {} GPUs and the other {}; name those to pair with --gpus",
                          plan.rails.size(), advice.gpus.size()));
        }
        plan.rails.resize(advice.gpus.size());
        plan.seats.resize(advice.gpus.size());
        for (std::size_t rail = 0; rail < advice.gpus.size(); ++rail) {
            const Gpu& gpu = *advice.gpus[rail];
            const PortId& port = advice.mapping[rail].front();
            plan.rails[rail].push_back(
                {gpu.index, port, node.find_nic(port.hca)->ports.at(port.port).rate_gbps.get()});
            const NicSettings& own = advice.delivery->per_rank[rail];
            Exports& seat = plan.seats[rail].emplace_back(Exports{own.wanted, own.unwanted});
            seat.set.emplace_back("SHMEMTUNE_DEVICE",
                                  gpu.bus_id.value_or(std::to_string(gpu.index)));
        }
    }
    return plan;
}

}  // namespace shmemtune
