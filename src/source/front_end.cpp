#include "source/front_end.h"

#include <filesystem>

#include "nvshmem/api.h"
#include "source/audit.h"
#include "source/clang/parse.h"
#include "source/flags.h"
#include "source/guesses.h"
#include "source/isolation.h"
#include "source/layout/lay_out.h"
#include "source/raw_text.h"
#include "source/reading.h"
#include "source/transfer.h"
#include "support/error.h"
#include "support/input_file.h"

namespace shmemtune {
namespace {

using syntax::Function;

std::string source_text(const std::string& path) {
    std::string text = read_input(path);
    if (text.find('\0') != std::string::npos) {
        throw InputError(path, 0, "is a binary file, not CUDA source");
    }
    return text;
}

bool is_listed(const Function& function) {
    return function.is_kernel && function.instances.empty() &&
           syntax::definition_of(function).body != nullptr;
}

bool is_launched_by(const Function& kernel, const Function& named) {
    return &kernel == &named || kernel.pattern == &named;
}

SourceFile reduce(const syntax::Unit& unit) {
    std::vector<LoweredKernel> kernels;
    std::set<syntax::TokenIndex> reached;
    for (const Function& function : unit.functions) {
        if (!is_listed(function)) continue;
        kernels.push_back(lower_kernel(unit, function));
        for (const Function* callee : kernels.back().reached) reached.insert(callee->first);
    }
    reached.erase(0);
    std::ranges::stable_sort(kernels, {}, [](auto& kernel) { return kernel.function->token; });

    HostSide host = read_host_side(unit, reached);
    for (const FoundLaunch& launch : host.launches) {
        const auto is_meant = [&](const LoweredKernel& kernel) {
            return is_launched_by(*kernel.function, *launch.kernel);
        };
        const bool is_ambiguous = std::ranges::count_if(kernels, is_meant) > 1;
        for (LoweredKernel& kernel : kernels) {
            if (!is_meant(kernel)) continue;
            kernel.kernel.launches.emplace_back(launch.site).may_be_another_kernel |= is_ambiguous;
        }
    }

    SourceFile file{.path = unit.files[0].path, .gaps = audit(unit, host, kernels)};
    file.host_calls = std::move(host.host_calls);
    file.host_steps = std::move(host.steps);
    file.unreached_calls = std::move(host.unreached_calls);
    for (LoweredKernel& kernel : kernels) file.kernels.push_back(std::move(kernel.kernel));
    for (const syntax::File& source : unit.files) {
        for (Suppression& found : suppressions_in(source)) file.suppressions.push_back(found);
    }
    return file;
}

std::size_t losses(const SourceFile& file) {
    const auto is_loss = [](const Gap& gap) {
        return gap.id.starts_with("lost-") || gap.id == "partial-launch";
    };
    std::size_t count = std::ranges::count_if(file.gaps, is_loss);
    for (const Kernel& kernel : file.kernels) count += std::ranges::count_if(kernel.gaps, is_loss);
    return count;
}

/// Delivers the better of this parse and, if it lost something, one with its missing names guessed.
void deliver_best(const ParseJob& job, const syntax::Unit& unit) {
    SourceFile first = reduce(unit);
    const std::string guesses = losses(first) > 0 ? guessed_declarations(unit) : "";
    if (!guesses.empty()) {
        offer(packed(first));
        parse({job.path, job.text, job.arguments, guesses, unit.errors},
              [&](const syntax::Unit& mended) {
                  SourceFile second = reduce(mended);
                  const bool is_better = losses(second) < losses(first) &&
                                         second.kernels.size() >= first.kernels.size();
                  deliver(packed(std::move(is_better ? second : first)));
              });
    }
    deliver(packed(std::move(first)));
}

template <typename File, typename Deliver>
File read_isolated(const ParseJob& job, const Deliver& deliver_file) {
    // The child would wait for ever on a table that another thread was still building.
    describe_api("nvshmem_quiet");
    File file;
    unpack(run_isolated(job.path, [&] { parse(job, deliver_file); }), file);
    return file;
}

}  // namespace

SourceFile read_source(const SourceRequest& request) {
    const ParseJob job{request.path, source_text(request.path), parser_arguments(request)};
    return read_isolated<SourceFile>(job,
                                     [&](const syntax::Unit& unit) { deliver_best(job, unit); });
}

LaidOutFile read_layout(const SourceRequest& request, std::string_view kernel,
                        const std::optional<std::string>& text) {
    const ParseJob job{request.path, text ? *text : source_text(request.path),
                       parser_arguments(request)};
    // No name is guessed: a patch rests only on what is written.
    return read_isolated<LaidOutFile>(job, [&](const syntax::Unit& unit) {
        deliver(packed(lay_out(unit, reduce(unit), kernel)));
    });
}

}  // namespace shmemtune
