// The settings that say which NICs to use.

#include "advice/doctor/settings/nic_outlook.h"
#include "advice/doctor/settings/parts.h"
#include "advice/doctor/settings/reading.h"
#include "nvshmem/variables.h"
#include "support/add_once.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::setting_check {
namespace {

bool may_use_verbs(const Subject& subject) {
    return (possible_plugins(subject) & plugins::verbs) != 0;
}

bool needs_mapping_flag(const Subject& subject) {
    const Setting* flag = subject.settings.find(variable::mapping_flag);
    return !subject.lacks(Behaviour::hca_settings_need_flag) && !(flag && flag->uncertain) &&
           !subject.settings.flag(variable::mapping_flag);
}

/// Whether the evidence names every device, so that any other name is wrong.
bool names_all_devices(const Node& node) {
    return !node.nics.empty() && !node.port_listing_is_partial &&
           std::ranges::all_of(node.nics, &Nic::named);
}

std::vector<std::string> device_names(const Node& node) {
    std::vector<std::string> names;
    for (const Nic& nic : node.nics) names.push_back(nic.name);
    return names;
}

bool looks_like_interface(std::string_view name) {
    return std::ranges::any_of(
        std::array<std::string_view, 6>{"ib", "eth", "bond", "enp", "ens", "eno"},
        [&](std::string_view start) {
            return name.starts_with(start) && name.size() > start.size() &&
                   is_digit(name[start.size()]);
        });
}

struct BadEntry {
    std::string reason;
    bool proven = true;
    std::vector<std::string> meant;  ///< Device names. Empty if there is no telling.
};

std::string_view without_syntax(std::string_view name) {
    return trim(name, " \t\"'=^*");
}

std::vector<std::string> devices_meant(const Node& node, std::string_view name) {
    if (node.find_nic(name)) return {std::string(name)};
    std::vector<std::string> meant;
    for (const Nic& nic : node.nics) {
        const auto is_its_interface = [&](const auto& port) { return port.second.netdev == name; };
        const bool is_stem = !name.empty() && nic.name.starts_with(name) &&
                             (name == "mlx5" || !is_digit(name.back()));
        if (iequals(nic.name, name) || is_stem || std::ranges::any_of(nic.ports, is_its_interface))
            meant.push_back(nic.name);
    }
    return meant;
}

std::optional<BadEntry> judge_entry(const Node& node, const HcaEntry& entry) {
    const std::string_view name = without_syntax(entry.name);
    const Nic* nic = node.find_nic(entry.name);
    std::vector<std::string> meant = devices_meant(node, name);
    if (is_one_of(name, {"mlx5", "mlx5_", "mlx5_bond", "mlx5_bond_", "mlx5_ib", "mlx"}) && !nic)
        return BadEntry{"names are matched whole, not by their start as in NCCL", true, meant};
    if (name != entry.name) {
        if (meant.empty() && !names_all_devices(node) && !contains(entry.name, "*"))
            meant = {std::string(name)};
        return BadEntry{"a blank, a quote mark, NCCL's = or a second ^ counts as part of the name",
                        true, meant};
    }
    if (entry.port == 0 ||
        (nic && entry.port > 0 && !nic->ports.empty() && !nic->ports.contains(entry.port)))
        return BadEntry{"the device has no port of that number", true, {entry.name}};
    if (nic) return std::nullopt;
    if (names_all_devices(node)) {
        const bool is_interface =
            looks_like_interface(name) || (meant.size() == 1 && !istarts_with(meant.front(), name));
        return BadEntry{formatted("{}the node's RDMA devices are {}",
                                  is_interface ? "it takes no interface names, and " : "",
                                  list_of(device_names(node))),
                        true, meant};
    }
    if (!looks_like_interface(name)) return std::nullopt;
    return BadEntry{"it takes RDMA devices such as mlx5_0, not network interfaces", false, meant};
}

std::string entry_text(const HcaEntry& entry, const std::string& name, bool with_count) {
    if (with_count) return formatted("{}:{}:{}", name, std::max(entry.port, 1), entry.count);
    return entry.port == HcaEntry::any_port ? name : formatted("{}:{}", name, entry.port);
}

/// What the entries of a list or mapping come to on this node.
struct Verdict {
    std::vector<std::string> bad;
    std::vector<std::string> reasons;
    std::vector<std::string> mended;
    bool proven = true;
    bool mendable = true;
    bool means_all = false;  ///< An entry is the start of every device's name.
};

Verdict judge_entries(const Node& node, const HcaSetting& filter) {
    const bool is_mapping = std::string_view(filter.name) == variable::hca_mapping;
    Verdict verdict;
    for (HcaEntry entry : filter.entries) {
        const auto bad = judge_entry(node, entry);
        // One list of exclusions often serves nodes of several kinds.
        if (!bad ||
            (filter.excludes && bad->meant.empty() && bad->reason.starts_with("the node's"))) {
            verdict.mended.push_back(entry_text(entry, entry.name, is_mapping));
            continue;
        }
        verdict.bad.push_back(formatted("'{}'", entry_text(entry, entry.name, false)));
        add_once(verdict.reasons, bad->reason);
        verdict.proven &= bad->proven;
        verdict.mendable &= !bad->meant.empty();
        const std::string_view stem = without_syntax(entry.name);
        verdict.means_all |= !filter.excludes && !bad->meant.empty() && !node.nics.empty() &&
                             std::ranges::all_of(node.nics, [&](const Nic& nic) {
                                 return nic.name != stem && nic.name.starts_with(stem);
                             });
        for (const std::string& name : bad->meant) {
            const Nic* nic = node.find_nic(name);
            const bool listed = nic && !nic->ports.empty();
            if (entry.port == 0 || (listed && entry.port > 0 && !nic->ports.contains(entry.port)))
                entry.port = listed ? nic->ports.begin()->first : 1;
            verdict.mended.push_back(entry_text(entry, name, is_mapping));
        }
    }
    return verdict;
}

}  // namespace

Findings hca_names(const Subject& subject) {
    const auto filter = hca_setting(subject);
    if (!filter) return {};
    const Verdict verdict = judge_entries(subject.node, *filter);
    if (verdict.bad.empty() || !may_use_verbs(subject)) return {};
    const bool all = verdict.bad.size() == filter->entries.size() && !filter->excludes;
    const bool ignored = subject.release && needs_mapping_flag(subject);
    // The names were good enough for a run that a log shows.
    if (seen_to_work(subject, plugins::verbs) && all && !ignored) return {};
    const char* effect = ignored            ? ""
                         : all              ? " No NIC is left, so the transport does not start."
                         : filter->excludes ? " NICs that you meant to leave out stay in use."
                                            : " The PEs share the NICs that are left.";
    const std::string mended =
        formatted("{}{}", filter->excludes ? "^" : "", join(verdict.mended, ","));
    std::vector<std::string> unwanted{filter->name};
    if (subject.settings.find(variable::mapping_flag))
        unwanted.emplace_back(variable::mapping_flag);
    return {fixed_by_settings(
        all && verdict.proven && !ignored ? Severity::error : Severity::warning,
        formatted("In {}, {} {} no RDMA port: {}.{}", filter->name, list_of(verdict.bad),
                  !verdict.proven
                      ? "most likely name" + std::string(verdict.bad.size() == 1 ? "s" : "")
                  : verdict.bad.size() == 1 ? "names"
                                            : "name",
                  join(verdict.reasons, "; "), effect),
        verdict.means_all ? "It stands for every device, so unset it: NVSHMEM then chooses among "
                            "them by distance."
        : verdict.mendable
            ? "Write each device exactly as `ibv_devices` prints it."
            : "Write each device as `ibv_devices` prints it; `ibdev2netdev` shows the "
              "device behind an interface. Or let NVSHMEM choose by distance.",
        {filter->setting->evidence,
         subject.node.nics.empty() ? nullptr : subject.node.nics.front().seen},
        verdict.mendable && !verdict.means_all ? subject.commands_to_set({{filter->name, mended}})
                                               : subject.commands_to_set({}, unwanted))};
}

Findings hca_prefix(const Subject& subject) {
    const Setting* prefix = in_force(subject, variable::hca_prefix);
    const bool everywhere = !subject.lacks(Behaviour::hca_prefix_in_every_plugin);
    const Plugins filtered = everywhere ? plugins::verbs : plugins::verbs & ~plugins::ibrc;
    // The node's checks hold it against the devices, where those are known.
    if (!prefix || !contains(prefix->value, ",") || prefix->value.starts_with('^') ||
        has_port_listing(subject.node) || !(wanted_plugins(subject) & filtered))
        return {};
    return {fixed_by_settings(
        Severity::error,
        formatted("{} is one piece of text and no list, so no device matches '{}' and the "
                  "transport does not start.",
                  variable::hca_prefix, prefix->value),
        "Give it text that the names of all your devices hold, or use the default.",
        {prefix->evidence}, subject.commands_to_set({}, {variable::hca_prefix}))};
}

Findings list_overrides_mapping(const Subject& subject) {
    const auto filter = hca_setting(subject);
    const Setting* mapping = subject.settings.find(variable::hca_mapping);
    if (!filter || !mapping || filter->setting == mapping || mapping->value.empty() ||
        !may_use_verbs(subject))
        return {};
    return {fixed_by_settings(
        Severity::warning,
        "NVSHMEM_HCA_LIST and NVSHMEM_HCA_PE_MAPPING are both set, and the list wins: the mapping "
        "is ignored, so the PEs do not get the NICs that it gives them.",
        "Keep only one of them. This keeps the mapping.",
        {filter->setting->evidence, mapping->evidence},
        subject.commands_to_set({{variable::mapping_flag, "1"}}, {variable::hca_list}))};
}

Findings hca_needs_flag(const Subject& subject) {
    const char* name =
        subject.settings.find(variable::hca_list) ? variable::hca_list : variable::hca_mapping;
    const Setting* setting = subject.settings.find(name);
    if (!setting || setting->value.empty() || !needs_mapping_flag(subject) ||
        !may_use_verbs(subject))
        return {};
    const auto finding = [&](std::string fix, std::vector<std::string> commands) {
        return Findings{fixed_by_settings(
            subject.release ? Severity::warning : Severity::note,
            formatted("From 3.8.0 NVSHMEM ignores {} unless {}=1.", name, variable::mapping_flag),
            std::move(fix), {setting->evidence}, std::move(commands))};
    };
    const auto filter = hca_setting(subject);
    if (filter && !judge_entries(subject.node, *filter).bad.empty())
        return finding("Do not turn that on while entries name no port.", {});
    const NicOutlook outlook =
        outlook_with_flag(subject, subject.release.value_or(Release(newest_modelled)));
    if (outlook.kind == NicOutlook::Kind::farther) return finding(outlook.objection(), {});
    return finding(
        formatted("{} NICs are then dealt out by local rank, not by distance. {}",
                  subject.release ? "Turn that on." : "If your release is that new, turn it on.",
                  outlook.kind == NicOutlook::Kind::as_near
                      ? "On this node no PE gets a farther one for it."
                      : "The evidence does not show whether PEs get farther ones for it, so look "
                        "at `shmemtune nics` first."),
        subject.commands_to_set({{variable::mapping_flag, "1"}}));
}

Findings mapping_order(const Subject& subject) {
    if ((subject.release && subject.release->has(Behaviour::ordered_mapping)) ||
        !is_switched_on(subject, variable::mapping_flag) || !relies_on_written_order(subject) ||
        !may_use_verbs(subject))
        return {};
    return {fixed_by_settings(
        subject.release ? Severity::warning : Severity::note,
        "Before 3.9.1 NVSHMEM sorts NVSHMEM_HCA_PE_MAPPING into libibverbs' order and drops its "
        "repeats, so the PEs get other NICs than are written.",
        "`shmemtune nics` gives settings that mean the same to your release.",
        {subject.settings.evidence(variable::hca_mapping)}, {})};
}

Findings round_robin(const Subject& subject) {
    if (!is_switched_on(subject, variable::mapping_flag) ||
        subject.settings.find(variable::hca_list) || subject.settings.find(variable::hca_mapping) ||
        !(wanted_plugins(subject) & plugins::verbs))
        return {};
    return {fixed_by_settings(
        Severity::note,
        formatted("With {} on and no HCA list or mapping, NICs are dealt out in turn, whatever "
                  "their distance.",
                  variable::mapping_flag),
        "Unset it, unless the program gives each process its own NVSHMEM_HCA_LIST.",
        {subject.settings.evidence(variable::mapping_flag)},
        subject.commands_to_set({}, {variable::mapping_flag}))};
}

}  // namespace shmemtune::setting_check
