#pragma once

#include "evidence/snapshot/capture.h"

namespace shmemtune {

/// Empties the value of every variable that is not allow-listed.
void drop_unlisted_variables(Captures& captures);

/// Replaces host names, users, addresses, GUIDs and UUIDs, alike wherever each appears.
/// What advice reads from them survives: a link-local GID stays link-local.
void redact(Captures& captures);

}  // namespace shmemtune
