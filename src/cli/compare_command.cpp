#include "cli/bisect.h"
#include "cli/compare_profiles.h"
#include "cli/flag_values.h"
#include "cli/output.h"
#include "experiment/compare/inputs.h"
#include "experiment/compare/table_cell.h"
#include "support/error.h"
#include "support/format.h"
#include "views/compare_view.h"

namespace shmemtune {
namespace {

std::optional<std::int64_t> chunk_flag(const Invocation& invocation) {
    const auto text = invocation.value("--chunk");
    if (!text) return std::nullopt;
    const auto cell = compare::split_number(*text);
    const auto count = compare::is_size_cell(*text) ? parse_count(cell->digits) : std::nullopt;
    if (count.value_or(0) < 1)
        throw UserError(formatted("--chunk takes a size such as 64K, not '{}'", *text));
    return std::int64_t{*count} * *compare::size_unit(cell->suffix);
}

compare::InputRequest compare_request(const Invocation& invocation) {
    compare::InputRequest request{invocation.operands, invocation.value("--a"),
                                  invocation.value("--b")};
    if (request.paths.empty() || request.paths.size() > 2)
        throw UserError("compare takes two inputs, or one table or package of variants");
    if (std::ranges::count(request.paths, "-") > 1)
        throw UserError("only one input can be standard input");
    if (const auto text = invocation.value("--unit")) {
        request.unit = compare::parse_unit(trim(*text));
        if (!request.unit)
            throw UserError(
                formatted("--unit takes one such as {}, not '{}'", compare::unit_examples, *text));
    }
    return request;
}

ExitStatus run_compare(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    if (asks_of_profiles(invocation)) return compare_two_profiles(invocation, output);
    const compare::InputRequest request = compare_request(invocation);
    compare::CompareSettings settings{
        .noise = share_flag(invocation, "--noise"),
        .chunk = chunk_flag(invocation),
        .rules = {list_flag(invocation, "--vary"), request.paths.size() == 1,
                  list_flag(invocation, "--only")}};
    settings.threshold = share_flag(invocation, "--threshold").value_or(settings.threshold);
    const compare::Inputs inputs = compare::read_inputs(request, console.in);
    const compare::Study study = compare::study(inputs.variants, inputs.picks, settings);
    output.print([&] { return compare::study_document(study); },
                 [&] { return compare::study_json(study); });

    const compare::Comparison& lead = study.lead();
    if (!lead.matching.is_comparable() || lead.verdict == ChangeVerdict::inconclusive)
        return invocation.has("--bisect") ? untestable_step : ExitStatus::withheld;
    return lead.verdict == ChangeVerdict::worse ? ExitStatus::bad_news : ExitStatus::answered;
}

}  // namespace

Command compare_command() {
    return {.name = "compare",
            .summary = "Say what changed, whether it is real, and which cost explains it",
            .notes =
                "The exit status is 0 for better or equivalent, 1 for worse, and 3 for "
                "inconclusive or not comparable. Two profiles that can be compared give 0.",
            .groups = {{"What to compare",
                        {{"--a", "NAME", "The baseline: a column's heading, or a variant"},
                         {"--b", "NAME", "The candidate; without it, each of the others"},
                         {"--unit", "UNIT", "For a table that has none: GB/s, GiB/s, us, Mop/s..."},
                         {"--vary", "LIST",
                          "What is meant to differ: release, transport, a setting...", true},
                         {"--only", "LIST", "Just these tests, or curves with LABEL=VALUE", true},
                         {"--chunk", "SIZE", "The most bytes in one message"}}},
                       {"The verdict",
                        {{"--threshold", "PERCENT", "The least change that matters; 2% by default"},
                         {"--noise", "PERCENT",
                          "Between launches that were not interleaved; 1% by default"},
                         {"--bisect", "", "Exit with 0 for good, 1 for bad, 125 for cannot tell"}}},
                       profile_comparison_options(),
                       output_options()},
            .run = run_compare,
            .operands = {"INPUT...", "",
                         "A and B, or one table or package of variants; - is standard input"}};
}

}  // namespace shmemtune
