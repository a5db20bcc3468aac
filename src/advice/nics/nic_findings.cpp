#include "advice/nics/nic_findings.h"

#include <map>
#include <set>

#include "nvshmem/variables.h"
#include "support/add_once.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

std::string pes_named(const std::vector<int>& pes) {
    return (pes.size() == 1 ? "PE " : "PEs ") + number_ranges(pes);
}

bool uses(const Mapping& mapping, const PortId& id) {
    return std::ranges::any_of(mapping, [&](const auto& own) { return includes(own, id); });
}

class Observer {
public:
    Observer(const NicAdvice& advice, const Node& node, const Job& job)
        : advice_(advice), node_(node), job_(job), settings_(node.settings, release_of(node)) {}

    Findings all() && {
        current_choice();
        ignored_settings();
        ports_that_settings_hide();
        unlisted_near_ports();
        visible_gpus();
        far_ports();
        rates();
        ties();
        shared_cards();
        ethernet();
        delivery();
        return std::move(findings_);
    }

private:
    [[nodiscard]] Distance distance(std::size_t pe, const PortId& id) const {
        return *advice_.gpus[pe]->distance_to(id.hca);
    }

    [[nodiscard]] Citations setting_evidence() const {
        Citations evidence;
        for (const char* name : variable::nic_choice) evidence.push_back(settings_.evidence(name));
        return evidence;
    }

    /// Only what rests on known port states is claimed.
    void current_choice() {
        if (!advice_.ports.missing.empty()) return;
        const bool own = !advice_.by_default.empty();
        const char* under = own ? "Under your settings" : "By default";
        const char* fix = advice_.delivery ? "Use the NIC settings of this report."
                                           : "Supply what the withheld NIC exports wait for.";
        for (const Prediction& now : advice_.current) {
            if (now.outcome == NicChoice::Outcome::fails) {
                findings_.push_back(
                    {"transport-fails", Severity::error,
                     formatted("{} the transport does not start: {}.", under, now.reason), fix,
                     setting_evidence()});
                return;
            }
            for (const ExcludedPort& excluded : advice_.ports.excluded) {
                if (!uses(now.mapping, excluded.id)) continue;
                findings_.push_back({"picks-excluded-port",
                                     Severity::warning,
                                     formatted("{} NVSHMEM uses {}, which is excluded: {}.", under,
                                               excluded.id.text(), excluded.reason),
                                     fix,
                                     {excluded.evidence}});
                return;
            }
        }
        const bool is_known = !advice_.current.front().mapping.empty();
        if (own && is_known && advice_.delivery && !advice_.current_is_best) {
            findings_.push_back({"settings-not-best", Severity::warning,
                                 "Your NIC settings do not give the best mapping.", fix,
                                 setting_evidence()});
        }
    }

    void ignored_settings() {
        const auto release = release_of(node_);
        const char* name =
            settings_.find(variable::hca_list) ? variable::hca_list : variable::hca_mapping;
        if (!release || !settings_.find(name)) return;
        if (release->has(Behaviour::hca_settings_need_flag) &&
            !settings_.flag(variable::mapping_flag)) {
            findings_.push_back({"hca-setting-ignored",
                                 Severity::warning,
                                 formatted("From 3.8.0 NVSHMEM ignores {} unless {}=1.", name,
                                           variable::mapping_flag),
                                 "",
                                 {settings_.evidence(name)}});
        } else if (!trim(*settings_.text(name), "^,").empty() && name == variable::hca_list &&
                   settings_.find(variable::hca_mapping)) {
            findings_.push_back(
                {"hca-setting-ignored",
                 Severity::warning,
                 formatted("NVSHMEM ignores {} while {} is set.", variable::hca_mapping,
                           variable::hca_list),
                 "",
                 {settings_.evidence(variable::hca_mapping), settings_.evidence(name)}});
        }
    }

    void ports_that_settings_hide() {
        const auto& slots = advice_.current.front().slots;
        if (advice_.by_default.empty() || slots.empty()) return;
        std::vector<std::string> hidden;
        for (const NodePort& at : advice_.ports.eligible) {
            if (uses(advice_.mapping, at.id) && !includes(slots, at.id))
                hidden.push_back(at.id.text());
        }
        if (hidden.empty()) return;
        findings_.push_back(
            {"uses-hidden-ports", Severity::note,
             formatted("The mapping uses {}, which your settings leave out.", list_of(hidden)),
             formatted("If that was on purpose, add `--skip-nics {}`.", join(hidden, ",")),
             setting_evidence()});
    }

    /// A paste that was cut short looks just like a container that hides devices.
    void unlisted_near_ports() {
        std::vector<std::string> names;
        Citations evidence;
        for (const ExcludedPort& port : advice_.ports.excluded) {
            if (!node_.find_nic(port.id.hca)->ports.empty() ||
                includes(job_.skipped_nics, port.id.hca))
                continue;
            for (std::size_t pe = 0; pe < advice_.mapping.size() && !includes(names, port.id.hca);
                 ++pe) {
                const auto own = advice_.gpus[pe]->distance_to(port.id.hca);
                if (!own.known() ||
                    std::max(*own, Distance::pxb) >= distance(pe, advice_.mapping[pe].front()))
                    continue;
                names.push_back(port.id.hca);
                evidence.push_back(port.evidence);
            }
        }
        if (names.empty()) return;
        findings_.push_back(
            {"near-port-unlisted", Severity::warning,
             formatted("The mapping takes far ports only because the port listing lacks {}.",
                       list_of(names)),
             "If the listing was cut short, give all of it. If a container hides them, pass them "
             "in.",
             evidence});
    }

    void visible_gpus() {
        const Setting* visible = settings_.find("CUDA_VISIBLE_DEVICES");
        if (!visible || visible->uncertain) return;
        std::vector<int> numbers;
        for (const std::string_view word : words(visible->value, ", "))
            numbers.push_back(parse_count(word).value_or(-1));
        if (includes(numbers, -1) ||
            std::ranges::all_of(job_.gpus, [&](int gpu) { return includes(numbers, gpu); }))
            return;
        findings_.push_back(
            {"gpus-not-visible",
             Severity::warning,
             formatted("--gpus {} names GPUs that CUDA_VISIBLE_DEVICES={} hides.",
                       number_ranges(job_.gpus), visible->value),
             "--gpus takes nvidia-smi's numbers, not those that CUDA gives the visible GPUs.",
             {visible->evidence}});
    }

    void far_ports() {
        std::vector<int> pes;
        Citations evidence;
        for (std::size_t pe = 0; pe < advice_.mapping.size(); ++pe) {
            Distance nearest = Distance::sys;
            for (const NodePort& at : advice_.ports.eligible)
                nearest = std::min(nearest, distance(pe, at.id));
            for (const PortId& id : advice_.mapping[pe]) {
                if (distance(pe, id) <= std::max(nearest, Distance::pxb) ||
                    includes(pes, static_cast<int>(pe)))
                    continue;
                pes.push_back(static_cast<int>(pe));
                evidence.push_back(advice_.gpus[pe]->distance_to(id.hca).evidence());
            }
        }
        if (pes.empty()) return;
        const bool several = advice_.mapping.front().size() > 1;
        findings_.push_back({"shared-near-may-win", Severity::warning,
                             several ? formatted("Using all ports gives {} a far port beside a "
                                                 "near one. The near one alone may be faster.",
                                                 pes_named(pes))
                                     : formatted("So that no port is shared, the mapping gives {} "
                                                 "a far port although a nearer one exists. "
                                                 "Sharing the near port may be faster.",
                                                 pes_named(pes)),
                             several ? "Measure it against `--ports subset`."
                                     : "Measure both. With the far ports in `--skip-nics`, the PEs "
                                       "share the near ones.",
                             evidence});
    }

    void rates() {
        std::map<double, std::vector<const NodePort*>> by_rate;
        for (const NodePort& at : advice_.ports.eligible) {
            if (at.port->rate_gbps.known()) by_rate[*at.port->rate_gbps].push_back(&at);
        }
        if (by_rate.size() < 2) return;
        std::vector<std::string> groups;
        Citations evidence;
        bool uses_slow = false;
        for (const auto& [rate, ports] : by_rate) {
            std::vector<std::string> names;
            for (const NodePort* at : ports) {
                names.push_back(at->id.text());
                uses_slow |= rate < by_rate.rbegin()->first && uses(advice_.mapping, at->id);
            }
            groups.push_back(formatted("{:g} Gb/s on {}", rate, list_of(names)));
            evidence.push_back(ports.front()->port->rate_gbps.evidence());
        }
        findings_.push_back(
            {"rates-differ", uses_slow ? Severity::warning : Severity::note,
             formatted(
                 "The ports' rates differ: {}. The mapping puts distance before rate, and {}.",
                 join(groups, "; "), uses_slow ? "uses a slower port" : "uses only the fastest"),
             uses_slow ? "If the slow port serves storage or management, name it in `--skip-nics`."
                       : "",
             evidence});
    }

    void ties() {
        std::vector<int> pes;
        bool spare_ties = false;
        for (std::size_t pe = 0; pe < advice_.mapping.size(); ++pe) {
            const auto& own = advice_.mapping[pe];
            for (const NodePort& at : advice_.ports.eligible) {
                if (includes(own, at.id) || distance(pe, at.id) != distance(pe, own.back()))
                    continue;
                spare_ties |= !uses(advice_.mapping, at.id);
                add_once(pes, static_cast<int>(pe));
            }
        }
        if (pes.empty()) return;
        findings_.push_back(
            {"ports-indistinguishable",
             Severity::note,
             formatted("The topology cannot tell ports apart for {}: another is as near as the one "
                       "chosen.",
                       pes_named(pes)),
             spare_ties ? "If a chosen port is not on the compute fabric, name it in `--skip-nics`."
                        : "Use one mapping on every node, so that peers stay on one rail.",
             {advice_.gpus[pes[0]]->distance_to(advice_.mapping[pes[0]][0].hca).evidence()}});
    }

    void shared_cards() {
        std::map<std::string, std::vector<std::string>> by_card;
        for (const NodePort& at : advice_.ports.eligible) {
            if (uses(advice_.mapping, at.id)) by_card[at.card()].push_back(at.id.text());
        }
        std::vector<std::string> groups;
        for (const auto& [card, ports] : by_card) {
            if (ports.size() > 1) groups.push_back(join(ports, " with "));
        }
        if (groups.empty()) return;
        findings_.push_back(
            {"ports-share-card", Severity::note,
             formatted("Some ports share a card and its PCIe link: {}.", list_of(groups))});
    }

    void ethernet() {
        if (advice_.ports.link_layer != LinkLayer::ethernet || job_.fabric.is(Fabric::roce)) return;
        std::vector<std::string> unproven;
        for (const NodePort& at : advice_.ports.eligible) {
            if (uses(advice_.mapping, at.id) && !at.port->roce_address())
                unproven.push_back(at.id.text());
        }
        if (unproven.empty()) return;
        findings_.push_back(
            {"roce-unproven", Severity::warning,
             formatted("Nothing shows that RoCE is set up on {}.", list_of(unproven)),
             "Add the output of `show_gids`, or `--fabric roce` if you know that it is."});
    }

    void delivery() {
        if (!advice_.delivery) return;
        if (advice_.delivery->needs_written_order) {
            findings_.push_back(
                {"needs-ordered-mapping", Severity::warning,
                 "These exports rely on the written order of the mapping, which NVSHMEM keeps only "
                 "from 3.9.1. An older release silently gives another mapping.",
                 "If the job may load an older NVSHMEM, use `shmemtune exec` instead."});
        }
        if (advice_.order_is_assumed && advice_.ports.eligible.size() > 1 &&
            advice_.delivery->kind != Delivery::Kind::per_rank) {
            findings_.push_back({"verbs-order-assumed", Severity::note,
                                 "NVSHMEM follows libibverbs' order of devices, which the evidence "
                                 "does not show. The usual, numeric order is assumed.",
                                 "Add the output of `ibv_devices` to confirm it."});
        }
    }

    const NicAdvice& advice_;
    const Node& node_;
    const Job& job_;
    EffectiveSettings settings_;
    Findings findings_;
};

}  // namespace

Findings nic_findings(const NicAdvice& advice, const Node& node, const Job& job) {
    return Observer(advice, node, job).all();
}

Findings libfabric_findings(const Node& node) {
    const EffectiveSettings settings(node.settings, release_of(node));
    if (!settings.flag(variable::mapping_flag)) return {};
    return {
        {"round-robin-nics",
         Severity::warning,
         formatted("With {} on, libfabric's NICs are dealt out in turn, whatever their distance.",
                   variable::mapping_flag),
         "Unset it, unless the NICs come in the order of your PEs' GPUs.",
         {settings.evidence(variable::mapping_flag)}}};
}

}  // namespace shmemtune
