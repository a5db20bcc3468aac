#include "advice/tma/edits.h"
#include "source/raw_text.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tma {
namespace {

/// Extern arrays of one name must agree in type wherever they stand.
std::string array_name(const Subject& subject, Rewriter& rewriter) {
    const std::string_view text = subject.file.text;
    const bool is_free =
        !includes(code_pieces(text), "tma_smem") || contains(text, " char tma_smem[];");
    const std::string& kernel = subject.layout.name;
    return rewriter.new_name(
        is_free ? "tma_smem" : kernel.substr(kernel.rfind(':') + 1) + "_tma_smem",
        subject.layout.body);
}

Lines give_lines(const Subject& subject, Donation donation, Rewriter& rewriter) {
    const std::string array = array_name(subject, rewriter);
    const std::string declaration = formatted("extern __shared__ __align__(128) char {}[];", array);
    const char* const purpose =
        "// Lend shared memory to NVSHMEM, so that it can move data by TMA.";
    if (!uses_dynamic_shared(subject.layout) && donation != Donation::all)
        return {purpose, declaration,
                formatted("nvshmemx_give_smem({}, {});", array, ask_for(donation))};
    const std::string total = rewriter.new_name("launch_bytes", subject.layout.body);
    Lines lines{purpose, declaration, formatted("unsigned {};", total),
                formatted(R"(asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"({}));)", total)};
    if (donation == Donation::all) {
        lines.push_back(formatted("nvshmemx_give_smem({}, {});", array, total));
        return lines;
    }
    // At the end, it moves none of the kernel's own arrays, here or in a helper.
    const std::string bytes = rewriter.new_name("tma_bytes", subject.layout.body);
    lines[0] = "// Lend the end of dynamic shared memory to NVSHMEM, for its TMA copies.";
    lines.push_back(formatted("const unsigned {} = {};", bytes, ask_for(donation)));
    lines.push_back(
        formatted("nvshmemx_give_smem({} + ({} - {}), {});", array, total, bytes, bytes));
    return lines;
}

std::string reason_for(const Steps& steps) {
    if (steps.contains(Step::proxy_fence))
        return "// Make the writes to shared memory visible to TMA.";
    if (steps.contains(Step::release)) return "";
    if (steps.contains(Step::quiet))
        return "// Only the thread that issued a TMA copy can complete it.";
    return std::ranges::any_of(steps, is_flush)
               ? "// TMA must be done reading before the memory is used again."
               : "";
}

Lines lines_for(const Subject& subject, const Steps& steps, Donation donation, Rewriter& rewriter) {
    Lines lines;
    if (const std::string reason = reason_for(steps); !reason.empty()) lines.push_back(reason);
    for (const Step step : steps) {
        if (step == Step::give) {
            lines = give_lines(subject, donation, rewriter);
        } else if (step == Step::proxy_fence) {
            lines.insert(
                lines.end(),
                {"#if __CUDA_ARCH__ >= 900",
                 R"(asm volatile("fence.proxy.async.shared::cta;" ::: "memory");)", "#endif"});
        } else {
            lines.push_back(std::string(function_of(step)) + "();");
        }
    }
    return lines;
}

std::string describe(const Steps& steps) {
    constexpr std::string_view names[] = {"give",  "proxy fence",  "flush",   "flush",  "flush",
                                          "quiet", "warp barrier", "barrier", "release"};
    std::vector<std::string> parts;
    for (const Step step : steps) parts.emplace_back(names[static_cast<std::size_t>(step)]);
    return list_of(parts);
}

/// nvshmem.h brings these calls along today, but nvshmemx.h is their header.
void include_extensions(const LaidOutFile& file, Rewriter& rewriter) {
    if (contains(file.text, "nvshmemx.h")) return;
    std::size_t offset = 0;
    for (const std::string_view line : split(file.text, '\n')) {
        offset += line.size() + 1;
        const std::size_t name = line.find("nvshmem.h");
        if (!trim(line).starts_with("#include") || name == std::string_view::npos) continue;
        return rewriter.replace(
            {offset, offset}, formatted("{}nvshmemx.h{}\n", line.substr(0, name), line[name + 9]));
    }
}

}  // namespace

bool uses_dynamic_shared(const KernelLayout& layout) {
    return std::ranges::any_of(layout.instances, &Kernel::uses_dynamic_shared);
}

std::string ask_for(Donation donation) {
    return formatted("nvshmemx_ask_smem({})", enumerator_of(donation));
}

void write_draft(const Subject& subject, const Draft& draft, Donation donation, Rewriter& rewriter,
                 Changes& changes) {
    for (const auto& [point, steps] : draft.steps) {
        Lines lines = lines_for(subject, steps, donation, rewriter);
        const TextRange range = subject.file.statements[point.statement].range;
        const bool gives = steps.contains(Step::give);
        const bool is_exit =
            subject.file.statements[point.statement].kind == WrittenStatement::Kind::exit;
        if (steps.contains(Step::release) && !point.is_after && !is_exit)
            lines.insert(lines.begin(), "// Release while every thread is still here.");
        const bool is_edge = point.statement == subject.layout.body;
        if (!subject.condition.empty()) lines = rewriter.under_condition(subject.condition, lines);
        if (gives) include_extensions(subject.file, rewriter);
        const auto& row = subject.file.statements[point.statement].children;
        const bool continues_drain =
            is_edge && contains(subject.file.statements[row.back()].callee, "quiet");
        if (point.is_after && (gives || is_edge) && !continues_drain &&
            !subject.file.text.substr(0, range.end).ends_with("\n\n}"))
            lines.insert(lines.begin(), "");
        if (gives && (is_edge || subject.file.text.compare(range.end, 2, "\n\n") != 0))
            lines.emplace_back();
        if (is_edge) {
            point.is_after ? rewriter.insert_at_end(point.statement, lines)
                           : rewriter.insert_at_start(point.statement, lines);
        } else {
            point.is_after ? rewriter.insert_after(point.statement, lines)
                           : rewriter.insert_before(point.statement, lines);
        }
        changes.push_back(
            {line_of(subject.file, point.is_after ? range.end : range.begin), describe(steps)});
    }
    for (const std::size_t statement : draft.removed) {
        rewriter.remove(statement);
        changes.push_back({line_of(subject.file, subject.file.statements[statement].range.begin),
                           "leader's drain removed"});
    }
}

void write_plain_returns(const Subject& subject, Rewriter& rewriter, Changes& changes) {
    const auto& statements = subject.file.statements;
    constexpr std::string_view keyword = "return";
    for (std::size_t index = 0; index < statements.size(); ++index) {
        const TextRange range = statements[index].range;
        const std::string_view text = range.in(subject.file.text);
        if (statements[index].kind != WrittenStatement::Kind::exit ||
            !statements[index].is_editable || !text.starts_with(keyword) ||
            body_around(subject.file, index) != subject.layout.body ||
            code_pieces(text).size() <= 2)
            continue;
        const TextRange value{range.begin + keyword.size(), range.end - 1};
        rewriter.insert_before(index, lines_of(subject.file.text, {value.begin, range.end}));
        rewriter.replace(value, "");
        changes.push_back({line_of(subject.file, range.begin), "call taken out of the return"});
    }
}

void write_unguarded(const Subject& subject, const std::vector<LeadersCall>& calls,
                     Rewriter& rewriter, Changes& changes) {
    const auto& statements = subject.file.statements;
    for (const LeadersCall& call : calls) {
        const WrittenStatement& inner = statements[call.statements.back()];
        const bool is_alone = *inner.parent == call.guard ||
                              statements[*inner.parent].children.size() == call.statements.size();
        // What else the leader does there comes after a give, and before a release.
        const bool gives = inner.callee == function_of(Step::give);
        for (const std::size_t statement : call.statements) {
            const Lines moved = lines_of(subject.file.text, statements[statement].range);
            gives ? rewriter.insert_before(call.guard, moved)
                  : rewriter.insert_after(call.guard, moved);
            rewriter.remove(is_alone ? call.guard : statement);
        }
        changes.push_back({line_of(subject.file, inner.range.begin),
                           formatted("{} by every thread", gives ? "give" : "release")});
    }
}

}  // namespace shmemtune::tma
