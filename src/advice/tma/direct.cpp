#include "advice/tma/direct.h"

#include "advice/tma/copy_proof.h"
#include "nvshmem/api.h"
#include "support/format.h"

namespace shmemtune::tma {
namespace {

/// The copy with the loop around it, and the first put after that.
std::optional<DirectCandidate> candidate_for(const LaidOutFile& file, const WrittenCopy& copy) {
    using Written = WrittenStatement::Kind;
    const auto& statements = file.statements;
    std::size_t whole = copy.statement;
    std::size_t parent = *statements[whole].parent;
    if (statements[parent].kind == Written::braces && statements[parent].children.size() == 1)
        parent = statements[parent].parent.value_or(parent);
    if (statements[parent].kind == Written::loop) whole = parent;
    const std::vector<std::size_t>& row = statements[*statements[whole].parent].children;
    for (auto next = std::ranges::find(row, whole); next != row.end(); ++next) {
        const auto api = describe_api(statements[*next].callee);
        if (!api ||
            (api->operation != ApiOperation::put && api->operation != ApiOperation::put_signal))
            continue;
        const auto& arguments = statements[*next].arguments;
        if (api->scope != Scope::block || *api->source >= arguments.size() ||
            arguments[*api->source].is_empty())
            break;
        return DirectCandidate{.copy_statement = whole,
                               .put_statement = *next,
                               .alignment_offset = copy.alignment_offset,
                               .others = DirectCandidate::Others::none};
    }
    return std::nullopt;
}

}  // namespace

std::vector<DirectCandidate> find_direct_candidates(const Subject& subject) {
    std::vector<DirectCandidate> candidates;
    for (const WrittenCopy& copy : subject.layout.copies) {
        std::optional<DirectCandidate> candidate = candidate_for(subject.file, copy);
        const auto is_proven = [&](const Kernel& instance) {
            return is_exact_copy(subject, instance, copy, *candidate);
        };
        if (candidate && std::ranges::all_of(subject.layout.instances, is_proven))
            candidates.push_back(*candidate);
    }
    return candidates;
}

void write_direct(const Subject& subject, const DirectCandidate& candidate, bool removes_copy,
                  Rewriter& rewriter, Changes& changes) {
    const auto& statements = subject.file.statements;
    rewriter.replace(statements[candidate.put_statement].arguments[candidate.source_position],
                     candidate.tile);
    if (const auto offset = candidate.alignment_offset)
        rewriter.replace({*offset, *offset}, "__align__(16) ");
    changes.push_back({candidate.place.line, formatted("put from `{}`", candidate.tile)});
    if (!removes_copy) return;
    rewriter.remove(candidate.copy_statement);
    // The barrier that followed the copy has nothing left to wait for: the put starts with its own.
    const std::vector<std::size_t>& row =
        statements[*statements[candidate.copy_statement].parent].children;
    const std::size_t next = *(std::ranges::find(row, candidate.copy_statement) + 1);
    if (statements[next].callee == "__syncthreads" &&
        *(std::ranges::find(row, next) + 1) == candidate.put_statement)
        rewriter.remove(next);
    changes.push_back({line_of(subject.file, statements[candidate.copy_statement].range.begin),
                       formatted("copy to `{}` removed", candidate.buffer)});
}

}  // namespace shmemtune::tma
