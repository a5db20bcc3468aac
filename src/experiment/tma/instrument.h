#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/tma/verify_request.h"
#include "support/embedded_file.h"

namespace shmemtune {

/// The subject's transfers, each place once. The probe numbers its sites in this order.
std::vector<VerifyTransfer> probed_sites(const VerifySubject& subject);

/// Whether the probe sees its calls. The counted put and DeepEP's own take other forms.
bool can_be_wrapped(const ApiFunction& api);

/// The patched text with the probe above it, and its lines numbered as before. None if the body of
/// a kernel is not to be found in it.
std::optional<std::string> instrumented_text(const VerifySubject& subject);

std::span<const EmbeddedFile> tma_probe_sources();

}  // namespace shmemtune
