#include "cli/tma_options.h"

#include "cli/flag_values.h"
#include "cli/source_options.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

std::vector<std::string> kernel_names(const Invocation& invocation) {
    if (!invocation.has("--kernel")) return {};
    return tma::list_items(join(invocation.values.find("--kernel")->second, ","));
}

std::string layout_for(const LaidOutFile& file, const std::string& name) {
    std::vector<std::string> matches;
    for (const KernelLayout& layout : file.kernels) {
        const auto meant = std::ranges::find_if(
            layout.instances, [&](const Kernel& one) { return is_named(one, name); });
        if (meant == layout.instances.end()) continue;
        const std::string& match = contains(name, "<") ? meant->full_name : layout.name;
        add_once(matches, match);
    }
    if (matches.size() == 1 || includes(matches, name))
        return matches.size() == 1 ? matches[0] : name;
    if (!matches.empty())
        throw UserError(
            formatted("--kernel {} fits {}; give one of those", name, join(matches, " and ")));
    std::vector<std::string> known;
    for (const Kernel& kernel : file.source.kernels) known.push_back(kernel.full_name);
    refuse_kernel_name(name, known);
}

std::vector<std::string> select_layouts(const LaidOutFile& file,
                                        const std::vector<std::string>& names) {
    std::vector<std::string> selected;
    const auto select = [&](const std::string& name) { add_once(selected, name); };
    for (const std::string& name : names) select(layout_for(file, name));
    for (const KernelLayout& layout : file.kernels) {
        if (names.empty() && tma::has_tma_calls(layout)) select(layout.name);
    }
    // With none that puts or gets, the answer is why each of the others has no use for TMA.
    const bool has_none = selected.empty();
    for (const KernelLayout& layout : file.kernels) {
        if (has_none && !layout.instances.empty()) select(layout.name);
    }
    if (selected.empty())
        throw InputError(file.source.path, 0,
                         "has no kernel; `shmemtune analyze` shows what was read");
    return selected;
}

/// What the next command would repeat.
std::string command_for(const Invocation& invocation, const TmaAdvice& advice) {
    std::vector<std::string> command{"shmemtune", "tma", advice.path};
    for (const TmaKernel& kernel : advice.kernels) {
        if (kernel.blockers.empty()) command.insert(command.end(), {"--kernel", kernel.name});
    }
    for (const char* flag :
         {"--assume", "--compile-commands", "--arch", "--nvshmem-version", "--prefix", "--peers",
          "--donation", "--private-buffer", "--keep-buffer"}) {
        if (!invocation.has(flag)) continue;
        for (const std::string& value : invocation.values.find(flag)->second)
            command.insert(command.end(), {flag, value});
    }
    if (invocation.has("--direct")) command.emplace_back("--direct");
    return shell_command(command);
}

}  // namespace

TmaReport assess_tma(const Invocation& invocation, const std::string& path, Target target) {
    const SourceRequest source = source_request(invocation, path);
    tma::Request request{.target = target,
                         .build_architecture = read_architecture({}, source.flags),
                         .assumptions = read_assumptions(invocation),
                         .is_direct = invocation.has("--direct"),
                         .private_buffers = list_flag(invocation, "--private-buffer"),
                         .kept_buffers = list_flag(invocation, "--keep-buffer")};
    if (!target.architecture) request.target.architecture = request.build_architecture;
    if (const auto donation = invocation.value("--donation")) {
        choice_index("--donation", *donation, {"recommended", "minimum", "all"});
        request.donation = *parse_name<Donation>(*donation);
    }
    // The patch's own `#if __CUDA_ARCH__ >= 900` must be read, whatever the target.
    SourceRequest with_tma = source;
    with_tma.architecture = std::max(source.architecture, 90);
    request.reread = [&](const std::string& text, const std::string& kernel) {
        return read_layout(with_tma, kernel, text);
    };

    const std::vector<std::string> names = kernel_names(invocation);
    const LaidOutFile file =
        read_layout(with_tma, names.size() == 1 ? tma::plain_name(names[0]) : "");
    TmaReport report{advise_tma(file, select_layouts(file, names), request)};
    report.command = command_for(invocation, report.advice);
    if (!invocation.program.empty()) report.flags = " -- " + shell_command(invocation.program);
    return report;
}

}  // namespace shmemtune
