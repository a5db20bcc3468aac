#include "advice/lint/file_analysis.h"

#include <set>

namespace shmemtune {
namespace {

void collect_calls(const std::vector<Statement>& body, std::vector<const Statement*>& through,
                   std::vector<KernelCall>& calls) {
    for (const Statement& statement : body) {
        if (statement.api) calls.push_back({&statement, through});
        if (statement.kind == Statement::Kind::inlined) through.push_back(&statement);
        collect_calls(statement.body, through, calls);
        collect_calls(statement.other, through, calls);
        if (statement.kind == Statement::Kind::inlined) through.pop_back();
    }
}

KernelAnalysis analyze_kernel(const Kernel& kernel, std::span<const KernelProfile> profiles) {
    KernelAnalysis analysis{&kernel, profiles};
    std::vector<const Statement*> through;
    collect_calls(kernel.body, through, analysis.calls);
    std::map<const Statement*, KernelCall*> by_statement;
    for (KernelCall& call : analysis.calls) {
        by_statement[call.statement] = &call;
        const ApiFunction& api = *call.statement->api;
        if (api.route == Route::ibgda) {
            analysis.needs_ibgda = true;
        } else if (api.operation == ApiOperation::put || api.operation == ApiOperation::get ||
                   api.operation == ApiOperation::put_signal) {
            analysis.is_tma_relevant = true;
        }
    }
    for (const KernelProfile& profile : profiles) {
        for (const Event& event : profile.events) {
            if (event.statement && event.statement->api)
                by_statement.at(event.statement)->runs.push_back({&profile, &event});
        }
    }
    return analysis;
}

std::string fix_for(const Gap& gap) {
    static const std::map<std::string_view, std::string_view> fixes{
        {"missing-include", ""},  // Its message says it.
        {"skipped-code", "if your build compiles it, give the -D flag after `--`, or --arch"},
        {"undefined-callee", "if it communicates, analyze a file that includes its definition"},
        {"unknown-api", "check the name, or give the -I flag of the header that declares it"},
        {"device-launch", "read the launched kernel's own profile"},
        {"backward-goto", "write it as a loop"},
        {"ptx-exit", "leave the kernel with `return`"},
        {"recursion", ""},
        {"too-many-calls", ""}};
    if (fixes.contains(gap.id)) return std::string(fixes.at(gap.id));
    return "give your build's -I and -D flags after `--`, or its compile_commands.json with -p";
}

/// A header or an error that no kernel depends on hides nothing.
LintFinding finding_of(const Gap& gap, const Kernel* kernel) {
    const bool hides = kernel || gap.id.starts_with("lost-") || gap.id == "skipped-code";
    return {{gap.id,
             hides ? Severity::warning : Severity::note,
             gap.message,
             fix_for(gap),
             {cite({gap.place.file, gap.place.line, gap.message})}},
            gap.place,
            kernel ? kernel->name : ""};
}

}  // namespace

FileAnalysis analyze_file(SourceFile file, const Assumptions& assumptions, const Target& target) {
    FileAnalysis analysis{std::make_unique<const SourceFile>(std::move(file))};
    const SourceFile& source = *analysis.file;
    for (const Kernel& kernel : source.kernels)
        std::ranges::move(profile_kernel(kernel, assumptions),
                          std::back_inserter(analysis.profiles));
    analysis.findings = lint(source, analysis.profiles, target);
    std::span<const KernelProfile> rest = analysis.profiles;
    for (const Kernel& kernel : source.kernels) {
        std::size_t count = 0;
        while (count < rest.size() && rest[count].kernel == &kernel) ++count;
        analysis.kernels.push_back(analyze_kernel(kernel, rest.first(count)));
        rest = rest.subspan(count);
        for (const Gap& gap : kernel.gaps) {
            if (!is_silenced(source, gap.place, gap.id))
                analysis.findings.push_back(finding_of(gap, &kernel));
        }
    }
    for (const Gap& gap : source.gaps) {
        if (!is_silenced(source, gap.place, gap.id))
            analysis.findings.push_back(finding_of(gap, nullptr));
    }
    return analysis;
}

bool is_bounded_by_work(const KernelProfile& profile, const Event& event) {
    const Statement* guard = event.reach.depends_on;
    if (guard == nullptr || !profile.kernel->gaps.empty()) return false;
    const std::string test = lower(guard->operands.front().text);
    const auto has = [&](std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(parts,
                                   [&](std::string_view part) { return contains(test, part); });
    };
    const bool picks_a_leader = has({"=="}) && !has({"&&", "||"});
    const bool compares = has({"<", ">"}) && !has({"<<", ">>"});
    return compares && !picks_a_leader && !has({"pes", "peer", "rank", "world"});
}

std::vector<LintFinding> findings_of(std::span<const FileAnalysis> files) {
    std::vector<LintFinding> findings;
    for (const FileAnalysis& file : files)
        findings.insert(findings.end(), file.findings.begin(), file.findings.end());
    std::ranges::stable_sort(findings, {}, [](const auto& one) { return one.finding.severity; });
    std::set<std::tuple<std::string, std::size_t, std::size_t, std::string, std::string>> seen;
    std::vector<LintFinding> distinct;
    for (LintFinding& one : findings) {
        const auto& [file, line, column, in_macro] = one.place;
        if (seen.emplace(file, line, column, one.finding.id, one.finding.message).second)
            distinct.push_back(std::move(one));
    }
    return distinct;
}

}  // namespace shmemtune
