#pragma once

#include "model/settings.h"
#include "support/environment.h"

namespace shmemtune {

/// Those that a program started here will meet, config files too, whatever a snapshot recorded.
Settings own_settings(const Variables& environment);

}  // namespace shmemtune
