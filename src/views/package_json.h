#pragma once

#include <string_view>

#include "measure/package/assessment.h"
#include "views/json.h"

namespace shmemtune {

Json package_json(std::string_view command, const Package& package, const Assessment& assessment);

std::string package_csv(const Assessment& assessment);

}  // namespace shmemtune
