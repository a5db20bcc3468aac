#pragma once

#include <string>
#include <vector>

#include "advice/advice.h"
#include "report/document.h"

namespace shmemtune {

/// The stages' settings as one block of shell, each under its label, after the config file lines
/// that would override them.
void add_exports(Document& document, const TransportAdvice* transport, const NicAdvice* nics);

/// `NAME=value` for a setting that is shown. One whose name no shell would take is a comment.
std::string assignment_line(const std::string& name, const std::string& value);

/// The `export` and `unset` lines alone.
std::vector<std::string> shell_lines(const Exports& exports);

/// All that the block holds.
Exports all_exports(const TransportAdvice* transport, const NicAdvice* nics);

}  // namespace shmemtune
