#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/snapshot/capture.h"

/// A snapshot keeps raw texts, not the Node, so that a later release can read more from them.
namespace shmemtune {

/// Throws UserError for one too large to be read again.
std::string write_snapshot(const Captures& captures);

/// Whether an input that starts with these lines is a JSON document.
bool looks_like_json(const std::vector<std::string>& first_lines);

/// None for JSON of another kind. Throws InputError for a snapshot that is broken or too new.
std::optional<Captures> parse_snapshot(std::string_view text, const std::string& name);

}  // namespace shmemtune
