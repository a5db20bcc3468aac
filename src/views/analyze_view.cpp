#include "views/analyze_view.h"

#include "support/add_once.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

using Texts = std::vector<std::string>;
/// The instantiations of one template, or one kernel.
using Family = std::vector<const KernelAnalysis*>;

constexpr std::size_t most_alternatives = 4;
constexpr std::size_t longest_expression = 60;

void add_text_once(Texts& texts, std::string text) {
    if (!text.empty()) add_once(texts, std::move(text));
}

/// What differs between instantiations or launches.
std::string alternatives(Texts texts) {
    if (texts.size() > most_alternatives) {
        const std::size_t others = texts.size() - most_alternatives + 1;
        texts.resize(most_alternatives - 1);
        texts.push_back(count_of(others, "other"));
    }
    return join(texts, " | ");
}

std::string code(std::string_view text) {
    std::string line = join(words(text, " \t\r\n\\"), " ");
    if (line.size() > longest_expression) line.erase(longest_expression - 3).append(3, '.');
    return "`" + line + "`";
}

std::string where(const SourcePlace& place, const std::string& home) {
    return place.file == home ? formatted("line {}", place.line)
                              : formatted("{}:{}", base_name(place.file), place.line);
}

std::string value_text(const std::optional<std::int64_t>& number, std::string_view text) {
    return number ? std::to_string(*number) : text.empty() ? "unknown" : code(text);
}

std::string size_of(const Event& event) {
    if (!event.bytes && event.bytes_text.empty()) return "";
    return value_text(event.bytes, event.bytes_text);
}

std::string pointer_text(const ValueFacts* facts) {
    if (!facts) return "";
    std::string text =
        facts->space == Space::unknown ? "unknown space" : std::string(name_of(facts->space));
    if (facts->is_misaligned) return text + " (not 16-byte aligned from its base)";
    if (facts->alignment > 1 && facts->base)
        text += formatted(" ({}-byte aligned)", facts->alignment);
    return text;
}

std::string memory_of(const Event& event) {
    const ApiFunction& api = *event.statement->api;
    const std::string from = pointer_text(operand_at(event, api.source));
    const std::string to = pointer_text(operand_at(event, api.destination));
    return from.empty() || to.empty() ? from + to : from + " to " + to;
}

std::string peer_of(const Event& event) {
    const ValueFacts* peer = operand_at(event, event.statement->api->peer);
    if (!peer) return "";
    const std::string_view spread = peer->uniformity == Uniformity::varying ? ", differs by lane"
                                    : peer->differs_between_warps           ? ", differs by warp"
                                                                            : "";
    return value_text(peer->number, peer->text).append(spread);
}

std::string issuers_of(const Event& event) {
    const Reach& reach = event.reach;
    std::string text = event.issuers;
    if (const auto most = event.most_callers_per_cta) {
        text += formatted(" ({}{} per CTA)", event.callers_per_cta ? "" : "up to ",
                          count_of(*most, "caller"));
    }
    if (reach.ctas)
        text += formatted(", in {}{}", reach.ctas_are_exact ? "" : "up to ",
                          count_of(*reach.ctas, "CTA"));
    else if (!reach.ctas_are_exact && event.issuers != "unknown")
        text += ", perhaps not in every CTA";
    return text;
}

std::string dependence_of(const Event& event, const std::string& home) {
    const Statement* test = event.reach.depends_on;
    if (!test || event.callers_per_cta) return "";
    const std::string& text = test->operands.at(0).text;
    return (text.empty() ? "the test" : code(text)) + " at " + where(test->place, home);
}

std::string loops_of(const Event& event, const std::string& home) {
    Texts loops;
    for (const LoopFacts& loop : event.loops) {
        const std::string test = loop.text.empty() ? "" : code(loop.text) + " at ";
        loops.push_back(test + where(loop.statement->place, home) +
                        (loop.trips ? ", up to " + count_of(*loop.trips, "round") : ""));
    }
    return join(loops, "; inside it ");
}

bool leaves_work_pending(const ApiFunction& api) {
    using enum ApiOperation;
    return api.nonblocking || (api.operation == atomic && !api.fetches) ||
           includes(std::array{put, put_signal, scalar_put, strided_put, signal, tile_put},
                    api.operation);
}

std::string completion_of(const KernelCall::Run& run, const std::string& home) {
    if (!leaves_work_pending(*run.event->statement->api)) return "";
    Texts calls;
    for (const std::size_t index : run.event->completed_by) {
        const Event& event = run.profile->events[index];
        add_text_once(calls,
                      formatted("`{}` at {}, by {}", event.statement->api->name,
                                where(event.statement->place, home),
                                event.issuers == "unknown" ? "unknown threads" : event.issuers));
    }
    if (!calls.empty()) return join(calls, "; ");
    return run.profile->kernel->gaps.empty() ? "none in this kernel" : "none that could be seen";
}

std::string kind_of(const ApiFunction& api) {
    Texts parts{std::string(name_of(api.operation))};
    if (api.element_bytes > 0 && !api.type.empty() && api.type != "mem")
        parts[0] += " of " + api.type + (is_digit(api.type[0]) ? "-bit elements" : "");
    if (api.count || api.nonblocking)
        parts.emplace_back(api.nonblocking ? "non-blocking" : "blocking");
    parts.push_back(formatted("{} scope", name_of(api.scope)));
    if (api.route != Route::automatic) parts.push_back(formatted("over {}", name_of(api.route)));
    return join(parts, ", ");
}

/// One call in the source, over all instantiations and launches.
struct FoldedCall {
    std::string title;
    const ApiFunction* api;
    std::vector<KernelCall::Run> runs;
    std::size_t ruled_out = 0;
};

std::vector<FoldedCall> fold_calls(const Family& family) {
    const std::string& home = family.front()->kernel->place.file;
    std::vector<FoldedCall> folded;
    for (const KernelAnalysis* analysis : family) {
        for (const KernelCall& call : analysis->calls) {
            std::string title = formatted("`{}` at {}", call.statement->api->name,
                                          where(call.statement->place, home));
            if (!call.through.empty()) {
                title += formatted(", through `{}` at {}", call.through.front()->name,
                                   where(call.through.front()->place, home));
            }
            auto same = std::ranges::find(folded, title, &FoldedCall::title);
            if (same == folded.end()) same = folded.insert(same, {title, &*call.statement->api});
            same->runs.insert(same->runs.end(), call.runs.begin(), call.runs.end());
            same->ruled_out += analysis->profiles.size() - call.runs.size();
        }
    }
    return folded;
}

void add_call(Document& document, const FoldedCall& call, const std::string& home) {
    document.paragraph(formatted("{}: {}", call.title, kind_of(*call.api)));
    Texts items;
    const auto add = [&](std::string_view label, const auto& describe) {
        Texts texts;
        for (const KernelCall::Run& run : call.runs) add_text_once(texts, describe(run));
        if (!texts.empty()) items.push_back(formatted("{}: {}", label, alternatives(texts)));
    };
    add("issued by", [](const auto& run) { return issuers_of(*run.event); });
    add("which threads depends on",
        [&](const auto& run) { return dependence_of(*run.event, home); });
    add("bytes", [](const auto& run) { return size_of(*run.event); });
    add("memory", [](const auto& run) { return memory_of(*run.event); });
    add("peer", [](const auto& run) { return peer_of(*run.event); });
    add("in the loop", [&](const auto& run) { return loops_of(*run.event, home); });
    add("next completion or fence", [&](const auto& run) { return completion_of(run, home); });
    if (call.ruled_out > 0) {
        items.emplace_back(call.runs.empty()
                               ? "never runs: constants rule it out"
                               : "constants rule it out in some instantiations or launches");
    }
    document.list(std::move(items));
}

std::string dimensions_of(const std::array<HostValue, 3>& sizes) {
    Texts parts;
    for (const HostValue& size : sizes) parts.push_back(value_text(size.number, size.text));
    while (parts.size() > 1 && parts.back() == "1") parts.pop_back();
    return join(parts, " x ");
}

std::string describe_launches(const std::vector<const LaunchSite*>& sites,
                              const std::string& home) {
    Texts grids;
    Texts blocks;
    Texts shared;
    Texts beside;
    std::map<std::string, Texts> places;
    for (const LaunchSite* site : sites) {
        add_text_once(grids, dimensions_of(site->grid));
        add_text_once(blocks, dimensions_of(site->block));
        if (site->shared_bytes.number != 0)
            add_text_once(shared, value_text(site->shared_bytes.number, site->shared_bytes.text));
        for (const OutsideCall& call : site->calls_beside) {
            add_text_once(beside, call.api.name);
            add_text_once(places[call.api.name], where(call.place, home));
        }
    }
    for (std::string& name : beside) name = formatted("`{}` ({})", name, join(places[name], ", "));
    const LaunchSite& site = *sites.front();
    std::string text = formatted(
        "launched at {} by `{}`{}{}: grid {}, block {}", where(site.place, home), site.form,
        site.loop_depth > 0 ? " in a loop" : "",
        site.may_be_another_kernel ? ", through a pointer that may hold another kernel" : "",
        alternatives(grids), alternatives(blocks));
    if (!shared.empty()) text += formatted(", dynamic shared bytes {}", alternatives(shared));
    if (!beside.empty()) text += "; beside it " + list_of(beside);
    return text;
}

Texts facts_of(const Family& family) {
    const std::string& home = family.front()->kernel->place.file;
    std::map<std::pair<std::string, std::size_t>, std::vector<const LaunchSite*>> sites;
    Texts shared;
    for (const KernelAnalysis* analysis : family) {
        const Kernel& kernel = *analysis->kernel;
        for (const LaunchSite& site : kernel.launches)
            sites[{site.place.file, site.place.line}].push_back(&site);
        const std::string fixed = formatted("{} static bytes", kernel.static_shared_bytes);
        add_text_once(shared, kernel.static_shared_bytes == 0
                                  ? (kernel.uses_dynamic_shared ? "dynamic" : "none")
                              : kernel.uses_dynamic_shared ? fixed + ", and dynamic"
                                                           : fixed);
    }
    Texts items;
    if (family.size() > 1) items.push_back(count_of(family.size(), "instantiation"));
    for (const auto& site : sites) items.push_back(describe_launches(site.second, home));
    if (sites.empty()) items.emplace_back("no launch was found in this file");
    items.push_back("shared memory: " + alternatives(shared));
    if (std::ranges::any_of(family, &KernelAnalysis::needs_ibgda))
        items.emplace_back("needs IBGDA, which it calls directly");
    if (std::ranges::any_of(family, [](const auto* one) { return !one->kernel->gaps.empty(); }))
        items.emplace_back("part of it could not be read, so calls may be missing: see above");
    return items;
}

void add_family(Document& document, const Family& family) {
    const Kernel& kernel = *family.front()->kernel;
    const std::string& name = kernel.full_name;
    document.heading(
        2, formatted("{} ({}:{})", family.size() > 1 ? name.substr(0, name.find('<')) : name,
                     base_name(kernel.place.file), kernel.place.line));
    const std::vector<FoldedCall> calls = fold_calls(family);
    const auto is_query = [](const FoldedCall& call) {
        return call.api->operation == ApiOperation::query;
    };
    Texts items = facts_of(family);
    Texts queries;
    for (const FoldedCall& call : calls) {
        if (is_query(call)) queries.push_back(call.title);
    }
    if (!queries.empty()) items.push_back("queries: " + join(queries, "; "));
    if (calls.empty()) items.emplace_back("no NVSHMEM call was found");
    document.list(std::move(items));
    for (const FoldedCall& call : calls) {
        if (!is_query(call)) add_call(document, call, kernel.place.file);
    }
}

std::vector<Family> families_of(const FileAnalysis& file) {
    std::vector<Family> families;
    for (const KernelAnalysis& analysis : file.kernels) {
        const auto same = std::ranges::find_if(families, [&](const Family& family) {
            const Kernel& a = *family.front()->kernel;
            const Kernel& b = *analysis.kernel;
            return a.name == b.name && a.place.line == b.place.line && a.place.file == b.place.file;
        });
        (same == families.end() ? families.emplace_back() : *same).push_back(&analysis);
    }
    return families;
}

Texts diagnostics(std::span<const LintFinding> findings) {
    Texts lines;
    for (const auto& [finding, place, kernel] : findings) {
        std::string start = place.file.empty() ? "shmemtune" : place.file;
        if (place.line > 0)
            start += formatted(":{}:{}", place.line, std::max<std::size_t>(place.column, 1));
        lines.push_back(formatted("{}: {}: {} [{}]", start, name_of(finding.severity),
                                  finding.message, finding.id));
        if (!finding.fix.empty()) lines.push_back(formatted("{}: note: {}", start, finding.fix));
    }
    return lines;
}

std::string summary_of(std::span<const FileAnalysis> files, std::span<const LintFinding> findings) {
    std::size_t kernels = 0;
    for (const FileAnalysis& file : files) kernels += families_of(file).size();
    Texts counts;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        const auto count = std::ranges::count(findings, severity,
                                              [](const auto& one) { return one.finding.severity; });
        if (count > 0) counts.push_back(count_of(count, name_of(severity)));
    }
    return formatted("{} in {}; {}.", count_of(kernels, "kernel"), count_of(files.size(), "file"),
                     counts.empty() ? "no findings" : list_of(counts));
}

void add_unreached(Document& document, const SourceFile& file) {
    Texts items;
    for (const OutsideCall& call : file.unreached_calls) {
        add_text_once(items, formatted("`{}` at {}, in `{}`: {}", call.api.name,
                                       where(call.place, ""), call.function, kind_of(call.api)));
    }
    if (items.empty()) return;
    document.heading(2, formatted("Calls with no known kernel ({})", base_name(file.path)));
    document.list(std::move(items));
}

}  // namespace

const ValueFacts* operand_at(const Event& event, std::optional<std::size_t> position) {
    return position && *position < event.operands.size() ? &event.operands[*position] : nullptr;
}

Document analyze_document(std::span<const FileAnalysis> files,
                          std::span<const LintFinding> findings) {
    Document document;
    document.set_title("Analysis of CUDA kernels");
    document.code("text", diagnostics(findings));
    document.paragraph(summary_of(files, findings));
    for (const FileAnalysis& file : files) {
        for (const Family& family : families_of(file)) add_family(document, family);
    }
    for (const FileAnalysis& file : files) {
        if (file.file) add_unreached(document, *file.file);
    }
    return document;
}

}  // namespace shmemtune
