#include "evidence/intake/assemble.h"

#include "nvshmem/variables.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

template <typename T>
void fill(Fact<T>& fact, const Fact<T>& other) {
    if (!fact.evidence()) fact = other;
}

void adopt(Gpu& gpu, const Gpu& on_bus) {
    if (!gpu.bus_id.evidence()) gpu.bus_id = {*on_bus.bus_id, inferred_from(on_bus.seen)};
    fill(gpu.name, on_bus.name);
    fill(gpu.uuid, on_bus.uuid);
    fill(gpu.compute_capability, on_bus.compute_capability);
    gpu.place = on_bus.place;
}

/// nvidia-smi numbers the GPUs that it can see in bus order.
void number_bus_gpus(NodeDraft& draft) {
    const bool some_have_index = std::ranges::any_of(
        draft.bus_gpus, [](const auto& entry) { return entry.second.index.has_value(); });
    int next = 0;
    for (auto& [bus_id, found] : draft.bus_gpus) {
        if (!some_have_index) found.index = next++;
        if (found.index && draft.gpus.try_emplace(*found.index, found.gpu).second) {
            draft.gpus[*found.index].index = *found.index;
        } else {
            draft.node.hidden_gpus.push_back(found.gpu);
        }
    }
}

void join_gpus(NodeDraft& draft) {
    if (draft.gpus.empty()) return number_bus_gpus(draft);
    const bool have_bus_ids = std::ranges::any_of(
        draft.gpus, [](const auto& entry) { return entry.second.bus_id.evidence() != nullptr; });
    if (!have_bus_ids && draft.gpus.size() == draft.bus_gpus.size()) {
        auto on_bus = draft.bus_gpus.begin();
        for (auto& [index, gpu] : draft.gpus) adopt(gpu, on_bus++->second.gpu);
    } else if (have_bus_ids) {
        for (auto& [index, gpu] : draft.gpus) {
            if (auto found = draft.bus_gpus.extract(gpu.bus_id.value_or("")))
                adopt(gpu, found.mapped().gpu);
        }
        for (auto& [bus_id, found] : draft.bus_gpus) draft.node.hidden_gpus.push_back(found.gpu);
    }
}

/// A topology file knows a NIC by its bus id alone; another input may know its name.
void join_nics(NodeDraft& draft) {
    for (auto& [name, nic] : draft.nics) {
        const auto twin = draft.nics.find(nic.bus_id.value_or(""));
        if (!nic.named || twin == draft.nics.end() || twin->second.named) continue;
        if (!nic.place) nic.place = twin->second.place;
        fill(nic.family, twin->second.family);
        draft.nics.erase(twin);
    }
    for (const auto* order : {&draft.nics_in_matrix, &draft.nics_as_seen}) {
        for (const std::string& name : *order) {
            if (auto entry = draft.nics.extract(name))
                draft.node.nics.push_back(std::move(entry.mapped()));
        }
    }
}

void derive_distances(Gpu& gpu, const std::vector<Nic>& nics) {
    if (!gpu.place || gpu.place->ancestors.empty()) return;
    const EvidenceRef evidence = inferred_from(gpu.place->evidence);
    for (const Nic& nic : nics) {
        // Two inputs name the bridges of one tree differently.
        if (!nic.place || nic.place->ancestors.empty() ||
            nic.place->evidence->file != evidence->file)
            continue;
        gpu.distances[nic.name].learn(distance_between(*gpu.place, *nic.place), evidence);
    }
}

void judge_verbs_access(NodeDraft& draft) {
    const auto& listing = draft.verbs_listing;
    if (listing) draft.node.verbs_order = {listing->names, listing->evidence};
    const bool failed = draft.verbs_failure && !listing;
    EvidenceRef hardware;
    for (Nic& nic : draft.node.nics) {
        if (nic.family.is(NicFamily::cxi) || !nic.named) continue;
        hardware = nic.seen;
        const bool listed = listing && includes(listing->names, nic.name);
        // A device can be listed and still have no node under /dev to open.
        if (listed && !nic.openable.is(false)) nic.openable = {true, listing->evidence};
        if (!listed && listing && listing->complete) nic.openable = {false, listing->evidence};
        if (failed) nic.openable = {false, draft.verbs_failure->evidence};
    }
    if (hardware) draft.node.no_rdma = nullptr;
    if (!failed || !hardware) return;
    draft.report(
        {"verbs-unresolved",
         Severity::warning,
         "There is RDMA hardware, but libibverbs lists none of it, so access is unresolved.",
         formatted("Run `{}` by hand where the job runs. A container needs /dev/infiniband "
                   "and the provider libraries.",
                   draft.verbs_failure->command),
         {draft.verbs_failure->evidence, hardware}});
}

void judge_gpu_access(NodeDraft& draft, bool tool_listed_gpus) {
    Node& node = draft.node;
    const auto& failure = draft.gpu_tool_failure;
    if (node.gpus.empty())
        node.no_gpu = draft.no_gpu_on_bus ? draft.no_gpu_on_bus
                      : failure           ? failure->evidence
                                          : nullptr;
    if (!failure || node.gpus.empty()) return;
    const std::string remedy = formatted("run `{}` by hand where the job runs", failure->command);
    draft.report({"nvidia-smi-unresolved",
                  Severity::warning,
                  "There are GPUs, but nvidia-smi failed, so what it should show is unresolved.",
                  sentence(remedy),
                  {failure->evidence, node.gpus.front().seen}});
    if (tool_listed_gpus || node.hardware_dispute) return;
    node.hardware_dispute = {"nvidia-smi-unresolved",
                             "nvidia-smi failed, so which GPUs the job can use is unresolved",
                             remedy};
}

void check_config_file(NodeDraft& draft) {
    const Settings& settings = draft.node.settings;
    const auto named = settings.environment.find(variable::conf_file);
    if (named == settings.environment.end()) return;
    const std::string& path = named->second.value;
    const auto is_it = [&](const ConfigFile& file) {
        return base_name(file.path) == base_name(path);
    };
    if (path.empty() || std::ranges::any_of(settings.files, is_it)) return;
    draft.report(
        {"config-file-unseen",
         Severity::warning,
         formatted("The settings in {} win over every export, and it is not in the evidence.",
                   path),
         "Give it as evidence, in a file named nvshmem.conf.",
         {named->second.evidence}});
}

}  // namespace

Node assemble(NodeDraft draft) {
    const bool tool_listed_gpus = !draft.gpus.empty();
    join_gpus(draft);
    join_nics(draft);
    Node& node = draft.node;
    for (auto& [index, gpu] : draft.gpus) node.gpus.push_back(std::move(gpu));
    for (Gpu& gpu : node.gpus) derive_distances(gpu, node.nics);
    for (Gpu& gpu : node.hidden_gpus) derive_distances(gpu, node.nics);
    judge_verbs_access(draft);
    judge_gpu_access(draft, tool_listed_gpus);
    check_config_file(draft);
    return std::move(node);
}

}  // namespace shmemtune
