// Whether the job, on this hardware, does what a setting is about.

#include "advice/doctor/node/network.h"
#include "advice/moves/gpu_limits.h"
#include "advice/nics/binding.h"
#include "advice/space/asked_route.h"
#include "advice/space/draft.h"
#include "advice/transport/gates.h"
#include "nvshmem/settings/values.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

/// None if nothing shows it.
std::optional<bool> is_sm_90_or_later(const Gpu& gpu) {
    if (const auto capability = parse_version(gpu.compute_capability.value_or("")))
        return capability->major >= 9;
    if (const int named = moves::gpu_limits(gpu.name.value_or("")).architecture) return named >= 90;
    // No earlier GPU has more than 12 NVLinks.
    const auto has_more_links = [](const auto& peer) { return peer.second.nvlink_count > 12; };
    return std::ranges::any_of(gpu.peers, has_more_links) ? std::optional(true) : std::nullopt;
}

std::string why_not_sm_90(const SpaceDraft& draft, const char* feature) {
    bool is_shown = draft.request.architecture.has_value();
    bool is_older = draft.request.architecture.value_or(90) < 90;
    for (const Gpu& gpu : draft.subject.node.gpus) {
        const auto is_later = is_sm_90_or_later(gpu);
        is_shown |= is_later.has_value();
        is_older |= !is_later.value_or(true);
    }
    if (is_older) return formatted("{} needs sm_90 or later", feature);
    return is_shown ? "" : gpu_not_shown;
}

bool has_nvlink_between_nodes(const Node& node) {
    return std::ranges::any_of(node.gpus, [](const Gpu& gpu) { return gpu.nvlink_domain.known(); });
}

std::string why_no_nvls(const SpaceDraft& draft) {
    const Node& node = draft.subject.node;
    if (draft.planned.shares_gpu) return "PEs that share a GPU have no NVLS";
    if (draft.why_no_network.empty() && libfabric_provider(draft.subject) != "verbs")
        return "the fabric takes libfabric, which needs CUDA VMM off, and NVLS needs it on";
    const auto may_have_nvlink = [](const Gpu& gpu) {
        return gpu.peers.empty() || std::ranges::any_of(gpu.peers, [](const auto& peer) {
                   return !peer.second.nvlink.is(false);
               });
    };
    const bool is_alone = node.gpus.size() == 1 || draft.subject.job.local_pes == 1 ||
                          (!node.gpus.empty() && std::ranges::none_of(node.gpus, may_have_nvlink));
    return node.has_nvswitch.is(false) || (is_alone && !has_nvlink_between_nodes(node))
               ? "no NVSwitch joins the job's GPUs, so there is no NVLS"
               : why_not_sm_90(draft, "NVLS");
}

std::string why_no_tma(const SpaceDraft& draft) {
    const auto& [node, job, release, settings] = static_cast<const Situation&>(draft.subject);
    if (job.pes == 1) return "the job has one PE";
    if (job.local_pes == 1 && job.pes > 1 && !has_nvlink_between_nodes(node))
        return "TMA reaches only mapped peers, and each PE is alone on its node";
    return draft.request.program.never_does(TuneTopic::tma)
               ? "no kernel of `--source` gives TMA shared memory"
               : why_not_sm_90(draft, "TMA");
}

std::string why_one_nic(const SpaceDraft& draft) {
    const Subject& subject = draft.subject;
    const std::size_t ports = std::ranges::count_if(ports_of(subject.node), [](const NodePort& at) {
        return at.port->state.value_or(PortState::active) == PortState::active;
    });
    const std::size_t pes = bind_pes(subject.node, subject.job).gpus.size();
    return ports > 0 && ports <= pes ? "the node has no more ports than PEs" : "";
}

std::string why_no_collective(const SpaceDraft& draft, TuneTopic topic, const std::string& name) {
    if (draft.subject.job.pes == 1) return "the job has one PE";
    if (draft.request.program.never_does(topic)) return "`--source` calls no such collective";
    if (topic == TuneTopic::nccl && draft.planned.shares_gpu)
        return "PEs that share a GPU never use NCCL";
    return needs_nvls(name) ? why_no_nvls(draft) : "";
}

bool is_about_the_network(const std::string& name) {
    const TuningSpec* tuning = find_tuning(name);
    if (tuning) return tuning->is_about_the_network();
    return includes(route_variables, name) || includes(variable::nic_choice, name);
}

}  // namespace

std::string why_network_is_unused(const SpaceDraft& draft) {
    const Subject& subject = draft.subject;
    Job job = subject.job;
    if (job.pes == 1) return "the job has one PE";
    if (subject.node.no_rdma && subject.node.nics.empty() && !job.fabric.is(Fabric::slingshot))
        return "the node has no RDMA device";
    // The topology matrix shows no Slingshot NIC, so a job that is known to span nodes has one.
    const bool may_have_no_nic = subject.node.nics.empty() && !job.fabric.known() &&
                                 draft.request.shape.nodes <= 1 &&
                                 network_use(subject) == NetworkUse::none;
    if (!job.pes && draft.request.shape.nodes == 1)
        job.pes = job.local_pes = std::max(2, static_cast<int>(subject.node.gpus.size()));
    const bool all_map =
        std::ranges::all_of(peer_gates(Situation(subject.node, job)),
                            [](const GateCheck& check) { return check.outcome <= Outcome::open; });
    // DeepEP's low-latency kernels can take the NIC between the GPUs of one node.
    if (job.is_deepep() || draft.is_asked_for(variable::disable_p2p)) return "";
    if (!all_map) return may_have_no_nic ? nic_not_shown : "";
    return job.pes == job.local_pes ? "the job stays on one node, where no traffic takes a NIC"
                                    : "NVLink joins all the job's nodes";
}

std::string why_setting_is_idle(const SpaceDraft& draft, const std::string& name) {
    using enum TuneTopic;
    const TuningSpec* tuning = find_tuning(name);
    const TuneTopic topic = tuning ? tuning->topic : any_job;
    if (is_about_the_network(name) && !draft.why_no_network.empty()) return draft.why_no_network;
    if (draft.subject.job.is_deepep() && deepep_bypasses(name))
        return "DeepEP's kernels call nothing that it changes";
    if (topic == several_nics) return why_one_nic(draft);
    if (topic < tma) return "";
    return topic == tma ? why_no_tma(draft) : why_no_collective(draft, topic, name);
}

std::string why_deepep_cannot_take(const SpaceDraft& draft, const std::string& name,
                                   const std::string& value) {
    if (!draft.subject.job.is_deepep() || name != "NVSHMEM_QP_DEPTH") return "";
    const long today = draft.subject.settings.number(
        name, integer_value(std::string(find_setting(name)->usual)).value);
    return integer_value(value).value < today
               ? "DeepEP never checks for room in a queue, so a shorter one can overflow"
               : "";
}

}  // namespace shmemtune::tune
