#include "cli/tune_budget.h"

#include "cli/flag_values.h"
#include "cli/paired_options.h"
#include "support/format.h"
#include "support/quantity.h"

namespace shmemtune::tune {
namespace {

constexpr int most_budgeted_launches = 100'000;
constexpr double most_budgeted_seconds = 30 * 86400;

std::optional<double> budgeted_seconds(std::string_view text) {
    const auto seconds = parse_seconds(text);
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
