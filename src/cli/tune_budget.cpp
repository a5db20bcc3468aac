#include "cli/tune_budget.h"

#include <charconv>

#include "cli/flag_values.h"
#include "cli/paired_options.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

constexpr int most_budgeted_launches = 100'000;
constexpr double most_budgeted_seconds = 30 * 86400;

std::optional<double> seconds_in_unit(std::string_view unit) {
    if (is_one_of(unit, {"s", "sec", "secs", "second", "seconds"})) return 1;
    if (is_one_of(unit, {"m", "min", "mins", "minute", "minutes"})) return 60;
    if (is_one_of(unit, {"h", "hr", "hour", "hours"})) return 3600;
    return std::nullopt;
}

/// Slurm reads 10:00 as minutes and seconds, and others as hours, so only three fields will do.
std::optional<double> clock_seconds(std::string_view text) {
    const auto fields = split(text, ':');
    if (fields.size() != 3) return std::nullopt;
    double seconds = 0;
    for (const std::string_view field : fields) {
        const auto count = parse_count(field);
        if (!count) return std::nullopt;
        seconds = 60 * seconds + *count;
    }
    return seconds;
}

/// "90s", "1.5 h" or "1h30m".
std::optional<double> seconds_with_units(std::string_view text) {
    double seconds = 0;
    for (text = trim(text); !text.empty(); text = trim(text)) {
        double number = 0;
        const auto [end, error] =
            std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
        if (error != std::errc() || number < 0) return std::nullopt;
        text = trim({end, text.end()});
        const std::string_view unit(text.begin(), std::ranges::find_if_not(text, is_letter));
        const auto scale = seconds_in_unit(unit);
        if (!scale) return std::nullopt;
        seconds += number * *scale;
        text.remove_prefix(unit.size());
    }
    return seconds;
}

std::optional<double> budgeted_seconds(std::string_view text) {
    const auto seconds = contains(text, ":") ? clock_seconds(text) : seconds_with_units(text);
    return seconds && *seconds > 0 && *seconds <= most_budgeted_seconds ? seconds : std::nullopt;
}

}  // namespace

Budget read_budget(const Invocation& invocation) {
    Budget budget;
    if (const auto text = invocation.value("--time")) {
        budget.seconds = budgeted_seconds(*text);
        if (!budget.seconds) {
            throw UserError(formatted(
                "--time takes up to 30 days, written as 90s, 10m, 1h30m or 01:30:00, not '{}'",
                *text));
        }
    }
    const auto text = invocation.value("--budget");
    if (!text) return budget;
    if (const auto seconds = budgeted_seconds(*text)) {
        if (budget.seconds) throw UserError("--budget and --time both give a time; keep one");
        budget.seconds = seconds;
        return budget;
    }
    budget.launches = parse_count(*text).value_or(0);
    if (budget.launches >= 1 && budget.launches <= most_budgeted_launches) return budget;
    throw UserError(
        formatted("--budget takes from 1 to {} launches, or a time such as 10m, not '{}'",
                  most_budgeted_launches, *text));
}

PairedSettings read_tune_settings(Invocation invocation, PairedSettings settings) {
    invocation.values.erase("--budget");
    return read_paired_settings(invocation, std::move(settings));
}

}  // namespace shmemtune::tune
