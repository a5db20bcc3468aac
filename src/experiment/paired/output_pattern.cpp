#include "experiment/paired/output_pattern.h"

#include <re2/re2.h>

#include <array>

#include "evidence/readers/paste.h"
#include "support/error.h"
#include "support/format.h"
#include "support/quantity.h"
#include "support/text.h"

namespace shmemtune {
namespace {

/// Returns the problem, if there is one.
std::string add_printed(PrintedNumbers& printed, double value, const NumberContext& context) {
    if (printed.values.empty()) printed.context = context;
    const auto factor = context.unit.factor_to(printed.context.unit);
    if (!factor)
        return formatted("both '{}' and '{}'", printed.context.unit.name, context.unit.name);
    if (!context.rate.empty()) printed.context.rate = context.rate;
    if (!context.time.empty()) printed.context.time = context.time;
    printed.values.push_back(value * *factor);
    return "";
}

}  // namespace

OutputPattern::OutputPattern(const std::string& pattern, std::string source)
    : pattern_(std::make_shared<const RE2>(pattern, RE2::Quiet)), source_(std::move(source)) {
    if (!pattern_->ok())
        throw UserError(
            formatted("{} '{}' is no pattern: {}", source_, pattern, pattern_->error()));
}

OutputPattern OutputPattern::of_number(const std::string& pattern, const std::string& source) {
    OutputPattern made(pattern, source);
    if (made.pattern_->NumberOfCapturingGroups() > 0) return made;
    throw UserError(formatted("{} '{}' needs brackets around the number, as in 'time ([0-9.]+)'",
                              source, pattern));
}

bool OutputPattern::is_in(std::string_view output) const {
    const std::string plain = without_terminal_codes(output);
    return std::ranges::any_of(words(plain, "\r\n"), [&](std::string_view line) {
        return RE2::PartialMatch({line.data(), line.size()}, *pattern_);
    });
}

PrintedNumbers OutputPattern::numbers_in(std::string_view output, Sign sign) const {
    PrintedNumbers printed;
    const std::string plain = without_terminal_codes(output);
    for (const std::string_view line : words(plain, "\r\n")) {
        std::array<re2::StringPiece, 2> groups;
        for (std::size_t from = 0;
             from < line.size() &&
             pattern_->Match({line.data(), line.size()}, from, line.size(), RE2::UNANCHORED,
                             groups.data(), groups.size());) {
            from = std::max<std::size_t>(from + 1, groups[0].end() - line.data());
            if (groups[1].empty()) continue;
            const std::string_view part(groups[1].data(), groups[1].size());
            const std::string_view number =
                whole_number(line, trim(part).empty() ? part : trim(part), !contains(text(), "-("));
            from = std::max<std::size_t>(from, number.end() - line.begin());
            const auto value = parse_quantity(number);
            if (!value || !value->unit.empty() || (sign == Sign::positive && value->number <= 0)) {
                return {.problem =
                            formatted("printed '{:.40}' for {}, which is not a {}number", number,
                                      source_, sign == Sign::positive ? "positive " : "")};
            }
            if (is_cut_at_comma(line, {groups[0].data(), groups[0].size()}, number)) {
                return {.problem = formatted("printed '{:.60}', where {} takes only '{}'; if the "
                                             "comma parts two numbers, put it in the pattern",
                                             trim(line), source_, number)};
            }
            if (is_cut_from_clock(line, {groups[0].data(), groups[0].size()}, number)) {
                return {.problem =
                            formatted("printed '{:.60}', where {} takes only '{}' of a clock "
                                      "time; print seconds, or put the colon in the pattern "
                                      "if it parts two numbers",
                                      trim(line), source_, number)};
            }
            const std::string clash = add_printed(printed, value->number, context_of(line, number));
            if (!clash.empty())
                return {.problem = formatted("printed {} as the unit of {}", clash, source_),
                        .context = printed.context};
        }
    }
    if (printed.values.empty())
        printed.problem = formatted("printed no line that {} matches", source_);
    return printed;
}

const std::string& OutputPattern::text() const {
    return pattern_->pattern();
}

}  // namespace shmemtune
