#pragma once

#include "evidence/snapshot/capture.h"

namespace shmemtune {

/// Empties the value of every variable that is not allow-listed.
void drop_unlisted_variables(Captures& captures);

/// Replaces host names, users, addresses, GUIDs and UUIDs, alike wherever each appears.
/// What advice reads from them survives: a link-local GID stays link-local.
/// `own_user` is hidden too, since a path can hold it with no sign that it is a name.
void redact(Captures& captures, const std::string& own_user);

}  // namespace shmemtune
