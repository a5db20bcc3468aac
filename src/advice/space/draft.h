#pragma once

#include "advice/doctor/check.h"
#include "advice/space/request.h"

namespace shmemtune::tune {

inline constexpr auto held_by_keep = "`--keep` holds it at your value";
inline constexpr auto gpu_not_shown = "the GPUs are not shown to be sm_90 or later";
inline constexpr auto nic_not_shown = "the evidence shows no NIC";

/// A space while it is being planned.
struct SpaceDraft {
    const SpaceRequest& request;
    const Subject& subject;  ///< The node that stands for all, with the baseline's settings.
    PlannedSpace planned;
    std::string why_no_network;         ///< A clause. Empty if the network can matter.
    std::vector<Transport> unrunnable;  ///< Shown to fail here, or ruled out by the user.
    std::map<std::string, std::vector<Transport>> nics_not_for;  ///< By the level's label.

    void add(Factor factor, std::string reason);
    void leave_out(const std::string& name, const std::string& reason);
    void report(Finding finding) { planned.findings.push_back(std::move(finding)); }

    /// The config file's line that would beat an export of the variable, or null.
    [[nodiscard]] const Setting* overriding_line(std::string_view name) const;

    /// Why --auto must not set the variable, as a clause. Empty if it may.
    [[nodiscard]] std::string why_off_limits(const std::string& name) const;

    /// False on a login node, whose hardware says nothing of the job's.
    [[nodiscard]] bool knows_hardware() const;

    [[nodiscard]] bool is_asked_for(std::string_view name) const;
    [[nodiscard]] std::optional<std::string> current_value(std::string_view name) const;

    /// The baseline's level, then each value that NVSHMEM would not read as an earlier one.
    [[nodiscard]] Factor variable_factor(
        const std::string& name, const std::vector<std::optional<std::string>>& values) const;
};

// The steps, in their order.
void add_asked_factors(SpaceDraft& draft);
void doubt_asked_factors(SpaceDraft& draft);
void add_network_factors(SpaceDraft& draft);
void add_setting_factors(SpaceDraft& draft);
/// Orders the factors, and gives the space its dependencies and its forbidden combinations.
void constrain(SpaceDraft& draft);

// Each of these gives a clause, or nothing where there is no such reason.
std::string why_network_is_unused(const SpaceDraft& draft);
/// Whatever the other settings are.
std::string why_setting_is_idle(const SpaceDraft& draft, const std::string& name);
std::string why_deepep_cannot_take(const SpaceDraft& draft, const std::string& name,
                                   const std::string& value);

/// Why no candidate of the factors so far lets the setting act, as a clause. Empty if one does.
std::string why_never_active(const SpaceDraft& draft, const std::string& name);

}  // namespace shmemtune::tune
