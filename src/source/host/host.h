#pragma once

#include <set>

#include "model/kernel.h"
#include "source/syntax.h"

namespace shmemtune {

struct FoundLaunch {
    const syntax::Function* kernel = nullptr;  ///< Its template, if the instance is not known.
    LaunchSite site;
};

struct HostSide {
    std::vector<FoundLaunch> launches;
    std::set<syntax::TokenIndex> understood_launches;
    std::vector<OutsideCall> host_calls;
    std::vector<OutsideCall> unreached_calls;
    std::vector<Gap> gaps;
    std::vector<std::vector<HostStep>> steps;
};

/// `reached` has the first token of each function that a kernel inlines.
HostSide read_host_side(const syntax::Unit& unit, const std::set<syntax::TokenIndex>& reached);

bool is_launch_function(std::string_view name);

}  // namespace shmemtune
