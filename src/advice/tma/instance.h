#pragma once

#include "model/layout.h"

namespace shmemtune::tma {

/// One instance of a template, to be patched while the others stay as they are.
struct LoneInstance {
    KernelLayout layout;    ///< With only that instance, and its uses.
    std::string condition;  ///< On the template's parameters. It holds in no other instance.
};

/// None if only a type tells it from another, or if it shares a launch with one.
std::optional<LoneInstance> lone_instance(const KernelLayout& layout, std::string_view full_name);

/// What stands between the commas of a list, in which brackets of any kind nest.
std::vector<std::string> list_items(std::string_view list);

}  // namespace shmemtune::tma
