#pragma once

#include "report/document.h"

namespace shmemtune {

/// What a user who gave no command can do.
Document menu_document();

}  // namespace shmemtune
