#pragma once

#include "advice/advice.h"
#include "views/json.h"

namespace shmemtune {

Json transport_json(const Advice& advice);
Json nics_json(const Advice& advice);
Json advise_json(const Advice& advice);

}  // namespace shmemtune
