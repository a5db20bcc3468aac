// The factors of --auto that are one setting each.

#include "advice/nics/binding.h"
#include "advice/nics/ports.h"
#include "advice/space/draft.h"
#include "advice/transport/gates.h"
#include "nvshmem/settings/rules.h"
#include "nvshmem/variables.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tune {
namespace {

/// For one PE on one NIC. Each costs memory on the GPU and room in the NIC's cache.
constexpr std::int64_t most_queue_pairs = 8192;

bool lacks_sm_90(const Node& node) {
    return std::ranges::any_of(node.gpus, [](const Gpu& gpu) {
        const auto capability = parse_version(gpu.compute_capability.value_or(""));
        return capability && capability->major < 9;
    });
}

bool has_nvlink_between_nodes(const Node& node) {
    return std::ranges::any_of(node.gpus, [](const Gpu& gpu) { return gpu.nvlink_domain.known(); });
}

std::string why_no_nvls(const SpaceDraft& draft) {
    const Node& node = draft.subject.node;
    if (draft.planned.shares_gpu) return "PEs that share a GPU have no NVLS";
    if (lacks_sm_90(node)) return "NVLS needs sm_90 or later";
    const auto may_have_nvlink = [](const Gpu& gpu) {
        return gpu.peers.empty() || std::ranges::any_of(gpu.peers, [](const auto& peer) {
                   return !peer.second.nvlink.is(false);
               });
    };
    const bool is_alone = node.gpus.size() == 1 || draft.subject.job.local_pes == 1 ||
                          (!node.gpus.empty() && std::ranges::none_of(node.gpus, may_have_nvlink));
    return node.has_nvswitch.is(false) || (is_alone && !has_nvlink_between_nodes(node))
               ? "no NVSwitch joins the job's GPUs, so there is no NVLS"
               : "";
}

std::string why_no_tma(const SpaceDraft& draft) {
    const auto& [node, job, release, settings] = static_cast<const Situation&>(draft.subject);
    if (lacks_sm_90(node)) return "TMA needs sm_90 or later";
    if (job.local_pes == 1 && job.pes > 1 && !has_nvlink_between_nodes(node))
        return "TMA reaches only mapped peers, and each PE is alone on its node";
    return draft.request.program.never_does(TuneTopic::tma)
               ? "no kernel of `--source` gives TMA shared memory"
               : "";
}

std::string why_one_nic(const SpaceDraft& draft, const std::string& name) {
    const Subject& subject = draft.subject;
    if (name == variable::ibgda_multi_port && !subject.lacks(Behaviour::multi_nic))
        return subject.release ? "from 3.8.0 it is an old name of NVSHMEM_ENABLE_MULTI_PORT" : "";
    const auto& factors = draft.planned.space.factors;
    if (includes(variable::nic_choice, name) &&
        (std::ranges::count(factors, nics_factor, &Factor::name) > 0 ||
         includes(draft.request.kept, nics_factor)))
        return "it is a part of the NIC mapping";
    const std::size_t ports = std::ranges::count_if(ports_of(subject.node), [](const NodePort& at) {
        return at.port->state.value_or(PortState::active) == PortState::active;
    });
    const std::size_t pes = bind_pes(subject.node, subject.job).gpus.size();
    return ports > 0 && ports <= pes ? "the node has no more ports than PEs" : "";
}

std::string why_no_collective(const SpaceDraft& draft, TuneTopic topic, const std::string& name) {
    if (includes(draft.request.kept, all_collectives)) return held_by_keep;
    if (draft.subject.job.pes == 1) return "the job has one PE";
    if (draft.request.program.never_does(topic)) return "`--source` calls no such collective";
    if (topic == TuneTopic::nccl && draft.planned.shares_gpu)
        return "PEs that share a GPU never use NCCL";
    return needs_nvls(name) ? why_no_nvls(draft) : "";
}

/// Empty if the job may do what the setting is about.
std::string why_topic_is_absent(const SpaceDraft& draft, const TuningSpec& tuning,
                                const std::string& why_no_network) {
    using enum TuneTopic;
    const std::string name = tuning.setting().full_name();
    if (tuning.topic == any_job) return "";
    if (tuning.topic <= several_nics) {
        if (!why_no_network.empty()) return why_no_network;
        return tuning.topic == several_nics ? why_one_nic(draft, name) : "";
    }
    if (draft.subject.job.is_deepep() && tuning.topic != barrier)
        return "DeepEP's kernels call nothing that it changes";
    return tuning.topic == tma ? why_no_tma(draft) : why_no_collective(draft, tuning.topic, name);
}

std::string not_in(const std::optional<Version>& release) {
    return release ? formatted("NVSHMEM {} does not have it", release->text())
                   : "not every release has it; add `--nvshmem-version X.Y.Z` or `--prefix DIR`";
}

/// Empty if the value is worth a launch here.
std::string why_value_is_idle(const SpaceDraft& draft, const SettingSpec& spec,
                              const std::string& value) {
    const Subject& subject = draft.subject;
    for (const ValueRule* rule : rules_for(spec)) {
        if (!rule->allows(value, draft.planned.release.value_or(oldest_modelled)))
            return not_in(draft.planned.release);
    }
    if (spec.full_name() == variable::ibgda_handler && value == "cpu") {
        const GateCheck gate = gdrcopy_gate(subject, "this handler");
        if (gate.outcome > Outcome::open) return gate.text;
    }
    const std::int64_t number = parse_count(value).value_or(0);
    const int pes = subject.job.pes.value_or(0);
    // A radix is cut to the size of the team.
    if (spec.name.ends_with("_KVAL") && pes > 0 && number / 2 >= pes)
        return formatted("a smaller radix already spans the job's {} PEs", pes);
    if (contains(spec.name, "NUM_RC_") && number * pes > most_queue_pairs)
        return formatted("each PE would open more than {} queue pairs", most_queue_pairs);
    return "";
}

void add_setting_factor(SpaceDraft& draft, const TuningSpec& tuning) {
    const SettingSpec& spec = tuning.setting();
    const std::string name = spec.full_name();
    std::vector<std::optional<std::string>> values;
    if (tuning.unordered == "unset") values.emplace_back();
    Assignments dropped;
    for (const std::string_view word : words(tuning.values)) {
        const std::string value(word);
        const std::string why = why_value_is_idle(draft, spec, value);
        if (why.empty()) values.emplace_back(value);
        if (!why.empty()) dropped.emplace_back(value, why);
    }
    Factor factor = draft.variable_factor(name, values);
    if (factor.levels.size() == 1) return draft.leave_out(name, dropped.front().second);
    for (const auto& [value, why] : dropped) draft.leave_out(formatted("{}={}", name, value), why);
    draft.add(std::move(factor), std::string(spec.about));
}

}  // namespace

void add_setting_factors(SpaceDraft& draft, const std::string& why_no_network) {
    const auto& release = draft.planned.release;
    for (const TuningSpec& tuning : tuning_specs()) {
        const std::string name = tuning.setting().full_name();
        if (draft.is_asked_for(name)) continue;
        std::string why = draft.why_off_limits(name);
        if (why.empty()) why = why_topic_is_absent(draft, tuning, why_no_network);
        if (why.empty() && !reaches(release.value_or(oldest_modelled), tuning.setting().first))
            why = not_in(release);
        if (why.empty()) why = why_never_active(draft, name);
        if (tuning.tune_class == TuneClass::first && why.empty()) {
            add_setting_factor(draft, tuning);
        } else if (tuning.tune_class == TuneClass::first || includes(draft.request.kept, name)) {
            draft.leave_out(name, why);
        } else if (tuning.tune_class == TuneClass::unsafe) {
            draft.leave_out(name, "unsafe: it can change results");
        } else if (why.empty()) {
            draft.leave_out(name, tuning.tune_class == TuneClass::site
                                      ? "the fabric's administrator decides"
                                      : "less likely to pay for its launches; `--env` adds it");
        }
    }
}

}  // namespace shmemtune::tune
