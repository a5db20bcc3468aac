#pragma once

#include "advice/kernel/profile.h"
#include "advice/lint/lint.h"
#include "cli/command.h"
#include "source/front_end.h"

/// The flags of every command that reads CUDA source. Such a command sets `after_dashes`, since
/// the compiler's flags follow `--`.
namespace shmemtune {

/// --kernel, --assume, -p and --arch.
OptionGroup source_options();

/// --nvshmem-version, --prefix and --transport.
OptionGroup target_options();

/// From those and --arch. The compiler's flags differ by file, so they play no part.
Target read_target(const Invocation& invocation);

Assumptions read_assumptions(const Invocation& invocation);

/// 90 for sm_90: from --arch, or else the newest that the compiler's flags name.
std::optional<int> read_architecture(const Invocation& invocation,
                                     const std::vector<std::string>& flags = {});

/// With the flags from -p, and then those after `--`.
SourceRequest source_request(const Invocation& invocation, const std::string& path);
SourceFile read_source_file(const Invocation& invocation, const std::string& path);

/// The name may be plain, qualified in whole or part, and with or without template arguments.
bool is_named(const Kernel& kernel, std::string_view name);

/// Throws UserError, with the nearest of the names that there are.
[[noreturn]] void refuse_kernel_name(std::string_view name, const std::vector<std::string>& known);

/// Those that --kernel names, or all without it. Throws UserError if it names none.
std::vector<const Kernel*> select_kernels(const Invocation& invocation, const SourceFile& file);

}  // namespace shmemtune
