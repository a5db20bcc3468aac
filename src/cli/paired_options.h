#pragma once

#include "cli/command.h"
#include "experiment/paired/paired_run.h"
#include "experiment/paired/sanitizer.h"

/// The flags of every command that times the user's program in pairs.
namespace shmemtune {

/// It includes --out, which the command reads itself.
OptionGroup paired_options();

/// Without --seed, the seed is drawn.
std::uint32_t read_seed(const Invocation& invocation);

/// The flags override `settings`.
PairedSettings read_paired_settings(const Invocation& invocation, PairedSettings settings = {});

/// --guard and --guard-maximize.
std::vector<Option> guard_options();
void add_guards(const Invocation& invocation, PairedSettings& settings);

std::vector<std::string_view> sanitizer_choices();

/// Those that --sanitizer names.
std::vector<SanitizerTool> read_sanitizer_tools(const Invocation& invocation);

}  // namespace shmemtune
