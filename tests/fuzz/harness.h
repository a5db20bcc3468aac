#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace shmemtune::fuzz {

/// Each family of readers, with the commands that its inputs are given to. In a command, FOLDER
/// stands for the folder of the input's files, FIRST and LAST for two of its entries, and KERNEL
/// for the first kernel that the input names.
const std::map<std::string, std::vector<std::string>, std::less<>>& families();

/// An input's first byte picks the command, and its second the format; `a` is the first of each.
/// The rest is one file, but that a line `@@file NAME` starts another.
///
/// Whatever the input, this must return. It throws if the command throws anything but UserError,
/// tries to start a program, or prints a character that a terminal would act on.
ExitStatus run_input(std::string_view family, std::string_view input);

}  // namespace shmemtune::fuzz
