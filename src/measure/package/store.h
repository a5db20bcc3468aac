#pragma once

#include <optional>
#include <string>

#include "measure/package/package.h"

/// A package's files. Each function that writes throws UserError, and leaves no file half written.
namespace shmemtune {

/// A new folder: `out` if that is new or empty, and else a dated one inside it.
std::string create_package_folder(const std::optional<std::string>& out,
                                  const std::string& created);

/// package.json and commands.md.
void save_plan(const Package& package);

/// Before the step runs.
void save_command(const Package& package, const Stage& stage, const Step& step);

/// The status goes last: a step without one has not ended.
void save_result(const Package& package, const Stage& stage, const Step& step);

/// From the folder or its package.json. Throws InputError for one that is broken or too new.
Package load_package(const std::string& path);

}  // namespace shmemtune
