#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/api_call.h"

namespace shmemtune {

/// None for a name that is not in NVSHMEM's API up to 3.9.1, nor one of DeepEP's IBGDA calls.
/// For a route template, the caller fills in the type, the scope and the route.
std::optional<ApiFunction> describe_api(std::string_view name);

}  // namespace shmemtune
