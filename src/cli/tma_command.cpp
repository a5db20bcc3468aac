#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/flag_values.h"
#include "cli/output.h"
#include "cli/paired_options.h"
#include "cli/source_options.h"
#include "cli/tma_options.h"
#include "cli/verify_options.h"
#include "report/printers.h"
#include "support/diff.h"
#include "support/error.h"
#include "support/line_reader.h"
#include "support/output_file.h"
#include "support/text.h"

namespace shmemtune {
namespace {

namespace fs = std::filesystem;

constexpr int most_job_pes = 1 << 24;

/// Empty for a file that the reader of source is about to refuse.
std::string bytes_of_file(const std::string& path) {
    std::ostringstream bytes;
    if (std::error_code error; fs::file_size(path, error) <= max_input_bytes && !error)
        bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

/// From the current folder if the file lies under it, else from the top of its repository.
std::string path_in_diff(const std::string& path) {
    const fs::path file = fs::canonical(path);
    fs::path top = fs::current_path();
    if (*file.lexically_relative(top).begin() == "..") {
        for (top = file.parent_path(); top.has_relative_path() && !fs::exists(top / ".git");)
            top = top.parent_path();
        if (!top.has_relative_path()) top = file.parent_path();
    }
    return file.lexically_relative(top).string();
}

Target read_tma_target(const Invocation& invocation) {
    Target target = read_target(invocation);
    const auto pes = count_flag(invocation, "--pes", most_job_pes);
    const auto local_pes = count_flag(invocation, "--local-pes", most_job_pes);
    if (const auto peers = invocation.value("--peers")) {
        const std::size_t choice = choice_index("--peers", *peers, {"mapped", "network", "mixed"});
        if (choice != 0 && target.peers_are_mapped)
            throw UserError("--peers names network peers, which --transport none rules out");
        if (choice != 2) target.peers_are_mapped = choice == 0;
    } else if (!target.peers_are_mapped && local_pes == 1 && pes > 1) {
        target.peers_are_mapped = false;
    }
    return target;
}

void check_usage(const Invocation& invocation) {
    if (invocation.operands.size() != 1)
        throw UserError("tma takes one CUDA file; see `shmemtune tma --help`");
    if (!invocation.has("--direct") &&
        (invocation.has("--private-buffer") || invocation.has("--keep-buffer")))
        throw UserError("--private-buffer and --keep-buffer go with --direct");
    for (const char* flag : {"--patch", "--apply", "--verify"}) {
        if (invocation.has(flag) && !invocation.has("--kernel"))
            throw UserError(std::string(flag) + " needs --kernel; without " + flag +
                            ", tma lists the file's kernels");
    }
}

/// The file's own bytes, with the patch.
std::optional<std::string> patched_bytes(const TmaAdvice& advice, const std::string& original) {
    if (!advice.patched) return std::nullopt;
    for (std::size_t at = 0; at < original.size(); ++at) {
        if (original[at] == '\0' || (original[at] == '\r' && original[at + 1] != '\n'))
            throw InputError(advice.path, 0,
                             "is UTF-16, or has a carriage return with no line feed; convert it "
                             "before it is patched");
    }
    if (original.empty())
        throw InputError(advice.path, 0, "is no regular file, and so cannot be patched");
    return with_line_ends_of(original, *advice.patched);
}

/// A refusal leaves nothing to build, unless the kernels register as they stand.
bool can_be_verified(const TmaAdvice& advice) {
    return !advice.has_blockers() ||
           std::ranges::all_of(advice.kernels, &TmaKernel::was_registered);
}

ExitStatus run_tma(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    check_usage(invocation);
    const auto verify_settings = read_verify_settings(invocation, console);
    const std::string& path = invocation.operands[0];
    const std::string original = bytes_of_file(path);
    TmaReport report = assess_tma(invocation, path, read_tma_target(invocation));
    const bool applies = invocation.has("--apply");
    const bool wants_patch = applies || invocation.has("--patch");
    bool is_withheld = wants_patch && report.advice.has_blockers();
    std::optional<std::string> patched;
    if (wants_patch || verify_settings) {
        report.action = TmaReport::Action::printed;
        patched = patched_bytes(report.advice, original);
    }
    if (patched) {
        report.diff = unified_diff(path_in_diff(path), original, *patched);
        note_as_mended(report.advice.findings);
    }
    if (verify_settings && can_be_verified(report.advice)) {
        report.verification = run_verification(verify_subject(report.advice, original, patched),
                                               *verify_settings, console);
        report.advice.findings = merged(report.verification->findings, report.advice.findings);
    }
    if (verify_settings) is_withheld |= !report.verification || report.verification->withheld;
    if (patched && wants_patch && bytes_of_file(path) != original)
        throw InputError(path, 0, "changed while it was read; nothing was written");
    if (applies && (!report.verification || report.verification->passed())) {
        report.action = TmaReport::Action::applied;
        if (patched) write_file(path, *patched);
    } else if (applies && patched) {
        is_withheld = true;
    }
    if (wants_patch && !applies && output.is_text()) {
        // Only the diff goes to the result, so that it can be piped to `git apply`.
        console.err << print_text(tma_document(report, false), false);
        const bool is_shown = console.out_is_terminal && !invocation.has("--output");
        output.write(is_shown ? printable(report.diff) : report.diff);
    } else {
        output.print(
            [&] { return tma_document(report, report.action != TmaReport::Action::applied); },
            [&] { return tma_json(report, json_document("tma")); });
    }
    return status_of(report.advice.findings, is_withheld);
}

}  // namespace

Command tma_command() {
    OptionGroup source = source_options();
    source.options[0] = {"--kernel", "NAME", "The kernel; name each one that is to be patched",
                         true};
    OptionGroup target = target_options();
    target.options.insert(
        target.options.end(),
        {with_choices({"--peers", "KIND", "How the peers are reached: mapped, network or mixed"},
                      {"mapped", "network", "mixed"}),
         {"--pes", "N", "The PEs in the job"},
         {"--local-pes", "N",
          "The PEs on a node; with one, all peers are taken to be on the network"}});
    const OptionGroup patch{
        "Patch",
        {{"--patch", "", "Print the patch as a diff, and the report on standard error"},
         {"--apply", "", "Write the patch to the file"},
         with_choices({"--donation", "SIZE",
                       "recommended (64 KiB a CTA, the default), minimum (32 KiB) or all"},
                      {"recommended", "minimum", "all"}),
         {"--direct", "",
          "Put straight from a shared tile that the kernel copies to global memory"},
         {"--private-buffer", "NAME",
          "With --direct: nothing else sees this buffer, so drop the copy", true},
         {"--keep-buffer", "NAME", "With --direct: something else sees it, so keep the copy",
          true}}};
    return {"tma",
            "Assess a kernel for TMA, patch it, and prove the patch",
            "The compiler's -I and -D flags follow `--`. Without --apply, no file is changed.\n"
            "Exit status: 0 answered, 1 an error was found or --verify rejects the patch, 2 bad "
            "usage or input, 3 patch refused or --verify undecided.",
            {source, target, patch, verify_options(), paired_options(), output_options()},
            run_tma,
            "[-- COMPILER_FLAG...]",
            {"FILE", "", "A CUDA source file"}};
}

}  // namespace shmemtune
