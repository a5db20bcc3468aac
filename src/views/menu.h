#pragma once

#include "report/document.h"
#include "views/json.h"

namespace shmemtune {

/// What a user who gave no command can do.
Document menu_document();

/// What `bench` can measure.
Document bench_menu_document();
Json bench_menu_json();

}  // namespace shmemtune
