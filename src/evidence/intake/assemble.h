#pragma once

#include "evidence/readers/node_draft.h"

namespace shmemtune {

/// Joins what the readers found apart: a bus id to a GPU's number, a PCI tree to distances, a
/// tool's failure to the hardware that it should have listed.
Node assemble(NodeDraft draft);

}  // namespace shmemtune
