#include "advice/doctor/log/first_cause.h"

#include <map>
#include <tuple>

#include "advice/doctor/log/deductions.h"
#include "advice/doctor/log/fault_wording.h"
#include "support/add_once.h"

namespace shmemtune {
namespace {

using Place = std::pair<std::ptrdiff_t, std::size_t>;

/// A fault of the log, or the finding of a check.
struct Lead {
    Finding finding;
    const Fault* fault = nullptr;  ///< Null for a check's.
    std::set<Transport> plugins;
    Place place{PTRDIFF_MAX, 0};
    Effect effect = Effect::none;  ///< The worst of its own and of all that follows from it.
    bool is_checked = false;       ///< A check has found it, whether or not the log shows it too.
    bool is_folded = false;

    [[nodiscard]] bool has_role(Role role) const { return fault != nullptr && fault->role == role; }
    [[nodiscard]] bool shares_plugin(const Lead& other) const {
        return std::ranges::find_first_of(plugins, other.plugins) != plugins.end();
    }
};

void add_missing(Citations& citations, const Citations& more) {
    for (const EvidenceRef& evidence : more) {
        add_once(citations, evidence);
    }
}

/// The first setting that a finding's message names, or nothing.
std::string_view setting_in(const Finding& finding) {
    const std::string_view text = finding.message;
    const std::string_view rest = text.substr(std::min(text.find("NVSHMEM_"), text.size()));
    return {rest.begin(), std::ranges::find_if_not(rest, is_name_character)};
}

/// A log has a message for each setting that is refused, where a few checks cover them all.
bool is_same_fault(const Finding& logged, const Finding& checked) {
    return logged.id == checked.id ||
           (is_one_of(checked.id,
                      {"setting-value-invalid", "switch-means-on", "settings-conflict"}) &&
            !setting_in(logged).empty() && setting_in(logged) == setting_in(checked));
}

void fold(Lead& consequence, Lead& cause) {
    consequence.is_folded = true;
    cause.effect = std::min(cause.effect, consequence.effect);
    if (cause.fault == nullptr) cause.place = std::min(cause.place, consequence.place);
    add_missing(cause.finding.consequences, consequence.finding.evidence);
    add_missing(cause.finding.consequences, consequence.finding.consequences);
}

/// A check's warning makes one suspect the likeliest, and does not clear the others.
void confirm(Finding& checked, const Lead& symptom) {
    checked.message += " That fits the failure in the log.";
    if (checked.severity == Severity::error) return;
    for (const Suspect& suspect : symptom.finding.suspects) {
        const auto text =
            std::ranges::find(symptom.fault->suspects, suspect.cause, &SuspectText::cause);
        if (text->id != checked.id) checked.suspects.push_back(suspect);
    }
}

class Inquiry {
public:
    Inquiry(const Subject& subject, Findings checked);
    Findings conclude() &&;

private:
    void add(const Symptom& symptom);
    void add(Finding checked);
    [[nodiscard]] bool can_explain(const Lead& cause, const Lead& lead) const;
    Lead* explanation_of(const Lead& lead);
    void fold_symptoms();
    void fold_fallout();
    void settle(Lead& lead) const;
    [[nodiscard]] Severity severity_of(const Lead& lead) const;
    [[nodiscard]] bool needs_network() const;
    [[nodiscard]] Place place_of(const EvidenceRef& line) const {
        return {std::ranges::find(log_.files, line->file) - log_.files.begin(), line->line};
    }

    const Subject& subject_;
    const StartupLog& log_;
    std::vector<Lead> leads_;
};

Inquiry::Inquiry(const Subject& subject, Findings checked)
    : subject_(subject), log_(*subject.job.log) {
    std::vector<Symptom> symptoms = log_.symptoms;
    std::ranges::move(deduce_faults(subject, log_), std::back_inserter(symptoms));
    // Of two entries with one id, the earlier gives the words.
    std::ranges::stable_sort(symptoms, {}, &Symptom::fault);
    for (const Symptom& symptom : symptoms) add(symptom);
    for (Finding& finding : checked) add(std::move(finding));
}

void Inquiry::add(const Symptom& symptom) {
    const Fault& fault = *all_faults()[symptom.fault];
    if (fault.message.empty() || !may_be_among(fault.releases, subject_)) return;
    Lead lead{finding_of(symptom, subject_), &fault, symptom.plugins,
              place_of(symptom.lines.front()), fault.effect};
    if (fault.id == "ibgda-lost") lead.plugins = {Transport::ibgda};
    if (fault.id == "p2p-disabled" && log_.deepep) lead.effect = Effect::remark;
    const auto twin =
        std::ranges::find(leads_, fault.id, [](const Lead& l) { return l.fault->id; });
    if (twin == leads_.end()) return leads_.push_back(std::move(lead));
    add_missing(twin->finding.evidence, lead.finding.evidence);
    twin->effect = std::min(twin->effect, lead.effect);
    twin->place = std::min(twin->place, lead.place);
    twin->plugins.merge(lead.plugins);
}

void Inquiry::add(Finding checked) {
    // The node was told this by the log, which also shows whether it matters.
    const auto is_hearsay = [&](const EvidenceRef& evidence) {
        return evidence && evidence->basis == Basis::inferred &&
               includes(log_.files, evidence->file);
    };
    const auto twin = std::ranges::find_if(leads_, [&](const Lead& lead) {
        return !lead.is_checked && is_same_fault(lead.finding, checked);
    });
    if (twin == leads_.end())
        return leads_.push_back({.finding = std::move(checked), .is_checked = true});
    if (checked.severity == Severity::note || std::ranges::any_of(checked.evidence, is_hearsay))
        return;
    // A check has seen the settings and the node, and so knows the fix better. Its words are
    // hedged unless it is sure by itself.
    if (checked.severity != Severity::error && checked.id == twin->finding.id)
        checked.message = twin->finding.message;
    add_missing(checked.evidence, twin->finding.evidence);
    twin->finding = std::move(checked);
    twin->is_checked = true;
}

bool Inquiry::can_explain(const Lead& cause, const Lead& lead) const {
    if (cause.fault == nullptr) {
        const bool is_suspected =
            std::ranges::count(lead.fault->suspects, cause.finding.id, &SuspectText::id) > 0;
        return cause.finding.severity <= (is_suspected ? Severity::warning : Severity::error);
    }
    if (!lead.plugins.empty() && !cause.plugins.empty() && !lead.shares_plugin(cause)) return false;
    if (cause.has_role(Role::fallout) && cause.place > lead.place) return false;
    // Only DeepEP crashes for want of NICs, and only if no transport is left.
    const bool is_crash = lead.has_role(Role::fallout) && lead.fault->effect == Effect::stops_job;
    return !is_crash || cause.effect <= Effect::loses_transport ||
           (log_.transports.empty() && log_.deepep);
}

Lead* Inquiry::explanation_of(const Lead& lead) {
    if (lead.fault == nullptr) return nullptr;
    for (const std::string_view id : explanations_of(*lead.fault)) {
        for (Lead& other : leads_) {
            const bool is_named =
                id == "@transport"
                    ? other.has_role(Role::cause) && other.fault->effect == Effect::loses_transport
                    : (other.fault ? other.fault->id : other.finding.id) == id;
            if (is_named && can_explain(other, lead)) return &other;
        }
    }
    return nullptr;
}

/// In the order of the table, in which a symptom stands after those that can explain it.
void Inquiry::fold_symptoms() {
    std::map<const Lead*, Lead*> folded_into;
    for (Lead& lead : leads_) {
        Lead* cause = explanation_of(lead);
        while (folded_into.contains(cause)) cause = folded_into[cause];
        if (cause == nullptr || cause == &lead) continue;
        if (cause->fault == nullptr && cause->finding.consequences.empty())
            confirm(cause->finding, lead);
        fold(lead, *cause);
        folded_into[&lead] = cause;
    }
}

/// What is left of the late errors goes to the first that stopped the job, or is that one.
void Inquiry::fold_fallout() {
    const auto rank = [](const Lead* lead) {
        const Role role = lead->fault ? std::max(lead->fault->role, Role::symptom) : Role::symptom;
        return std::tuple(role, lead->effect, role == Role::aftermath ? Place() : lead->place);
    };
    std::vector<Lead*> grave;
    for (Lead& lead : leads_) {
        const bool in_log = lead.effect != Effect::none;
        const bool is_grave =
            lead.effect <= Effect::loses_transport || severity_of(lead) == Severity::error;
        if (!lead.is_folded && in_log && is_grave) grave.push_back(&lead);
    }
    std::ranges::stable_sort(grave, {}, rank);
    for (Lead* lead : grave) {
        if (lead != grave.front() && std::get<Role>(rank(lead)) >= Role::fallout)
            fold(*lead, *grave.front());
    }
    // Lesser lines go the same way. A plugin's unknown errors are the callers of its known one.
    for (Lead& lead : leads_) {
        if (lead.is_folded || includes(grave, &lead)) continue;
        if (lead.has_role(Role::aftermath) && !grave.empty()) fold(lead, *grave.front());
        if (!lead.has_role(Role::fallout)) continue;
        const auto known = std::ranges::find_if(grave, [&](const Lead* other) {
            return !other->is_folded && other->shares_plugin(lead);
        });
        if (known != grave.end()) fold(lead, **known);
    }
}

bool Inquiry::needs_network() const {
    if (log_.all_peers_mapped.known()) return !*log_.all_peers_mapped;
    return subject_.job.local_pes && subject_.job.pes > subject_.job.local_pes;
}

Severity Inquiry::severity_of(const Lead& lead) const {
    const bool stays_local = log_.all_peers_mapped.is(true);
    const bool has_transport = !log_.transports.empty();
    const auto by_effect = [&] {
        using enum Severity;
        switch (lead.effect) {
            case Effect::stops_job: return error;
            case Effect::loses_transport: return stays_local ? warning : error;
            case Effect::lacks_network: return needs_network() && !has_transport ? error : note;
            case Effect::loses_nics: return stays_local || has_transport ? note : warning;
            case Effect::slows_network: return stays_local ? note : warning;
            case Effect::degrades: return warning;
            default: return note;
        }
    };
    return std::min(by_effect(), lead.finding.severity);
}

void Inquiry::settle(Lead& lead) const {
    Finding& finding = lead.finding;
    finding.severity = severity_of(lead);
    std::erase_if(finding.consequences,
                  [&](const EvidenceRef& line) { return includes(finding.evidence, line); });
    std::ranges::sort(finding.consequences, {}, [&](const auto& line) { return place_of(line); });
    if (finding.severity == Severity::warning && lead.effect == Effect::loses_nics &&
        !needs_network())
        finding.message += " That matters only if the job spans nodes.";
    if (finding.severity != Severity::note || lead.effect > Effect::slows_network) return;
    finding.message += !log_.transports.empty() && lead.effect <= Effect::loses_nics
                           ? " A transport started all the same."
                           : " Nothing in the log shows that the job needs the network.";
    // They would only be a list of things to do about nothing.
    if (log_.all_peers_mapped.is(true)) finding.suspects.clear();
}

Findings Inquiry::conclude() && {
    fold_symptoms();
    fold_fallout();
    std::erase_if(leads_, [](const Lead& lead) {
        return lead.is_folded || (!lead.is_checked && lead.effect == Effect::none);
    });
    for (Lead& lead : leads_) settle(lead);
    std::ranges::stable_sort(leads_, {}, [](const Lead& lead) {
        return std::tuple(lead.finding.severity, lead.effect, lead.place);
    });
    Findings findings;
    for (Lead& lead : leads_) findings.push_back(std::move(lead.finding));
    return findings;
}

}  // namespace

Findings diagnose_log(const Subject& subject, Findings checked) {
    return Inquiry(subject, std::move(checked)).conclude();
}

}  // namespace shmemtune
