#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

/// Scripts that complete shmemtune's command line. They never start shmemtune.
namespace shmemtune {

enum class Completes { nothing, choice, list_of_choices, file, folder, program };

/// For a flag's value or for operands, by their choices and their name in the help.
Completes completion_of(const Option& option);

/// For what follows `--`.
Completes completion_after_dashes(const Command& command);

std::string bash_completion(const std::vector<Command>& commands);
std::string zsh_completion(const std::vector<Command>& commands);

}  // namespace shmemtune
