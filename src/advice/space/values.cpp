#include "advice/space/values.h"

#include <bit>

#include "nvshmem/settings/tuning.h"
#include "nvshmem/settings/values.h"
#include "support/error.h"
#include "support/format.h"
#include "support/quantity.h"
#include "support/text.h"

namespace shmemtune::tune {
namespace {

std::optional<double> written_number(std::string_view text) {
    const auto quantity = parse_quantity(text);
    if (!quantity) return std::nullopt;
    if (quantity->unit == "%") return quantity->number;
    if (const auto bytes = bytes_in_unit(quantity->unit)) return quantity->number * *bytes;
    return parse_nanoseconds(text);
}

struct RangeEnd {
    std::int64_t number;
    std::string_view unit;
};

std::optional<RangeEnd> range_end(std::string_view text) {
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
    const std::string_view unit = text.substr(digits.size());
    const auto count = parse_count(digits);
    const auto bytes = bytes_in_unit(unit);
    if (!count || !bytes || digits.starts_with('0')) return std::nullopt;
    return RangeEnd{std::int64_t{*count} * *bytes, unit};
}

/// In the manner of `unit`: 1M beside 4K, 1MiB beside 4KiB, and 1048576 beside 4096.
std::string spelt_like(std::int64_t number, std::string_view unit) {
    if (bytes_in_unit(unit) == 1) return formatted("{}{}", number, unit);
    const std::string_view letters = to_lower(unit.front()) == unit.front() ? "kmg" : "KMG";
    std::size_t power = 0;
    for (; power < letters.size() && number % 1024 == 0; ++power) number /= 1024;
    if (power == 0) return std::to_string(number);
    return formatted("{}{}{}", number, letters[power - 1], unit.substr(1));
}

/// Empty unless doubling leads from the first end to the second.
std::vector<std::string> doublings(std::string_view text) {
    const auto ends = split(text, ':');
    const auto first = range_end(ends.front());
    const auto last = range_end(ends.back());
    if (ends.size() != 2 || !first || !last || last->number <= first->number ||
        last->number % first->number != 0 ||
        !std::has_single_bit(static_cast<std::uint64_t>(last->number / first->number)))
        return {};
    std::vector<std::string> values;
    for (std::int64_t number = first->number; number <= last->number; number *= 2)
        values.push_back(spelt_like(number, last->unit.empty() ? first->unit : last->unit));
    return values;
}

std::vector<std::string> counted_out(std::string_view text, const std::string& flag) {
    const std::size_t dots = text.find("..");
    if (dots == std::string_view::npos) return {};
    const auto first = parse_count(text.substr(0, dots));
    const auto last = parse_count(text.substr(dots + 2));
    if (!first || !last) return {};
    if (*last < *first)
        throw UserError(formatted("{}: {} is no range from small to large", flag, text));
    std::vector<std::string> values;
    for (std::int64_t number = *first; number <= *last && values.size() <= most_levels; ++number)
        values.push_back(std::to_string(number));
    return values;
}

}  // namespace

std::optional<double> place_in_order(std::string_view name, const std::string& value) {
    const SettingSpec* spec = find_setting(name);
    if (!spec) return written_number(value);
    if (spec->type == SettingType::flag || spec->type == SettingType::text) return std::nullopt;
    const auto read = value_as_read(spec->type, value);
    const TuningSpec* tuning = find_tuning(name);
    if (!read || read->starts_with('-') || (tuning && tuning->is_unordered(*read)))
        return std::nullopt;
    return written_number(*read);
}

std::vector<std::optional<std::string>> with_ranges_expanded(
    const std::vector<std::optional<std::string>>& values, const std::string& flag) {
    // `1:2,1:4` lists ratios.
    const bool may_double = std::ranges::count_if(values, [](const auto& value) {
                                return value && !written_number(*value);
                            }) == 1;
    std::vector<std::optional<std::string>> expanded;
    for (const auto& value : values) {
        auto range = counted_out(value.value_or(""), flag);
        if (range.empty() && may_double) range = doublings(value.value_or(""));
        if (range.empty()) expanded.push_back(value);
        expanded.insert(expanded.end(), range.begin(), range.end());
        if (expanded.size() > most_levels) {
            throw UserError(
                formatted("{} has more than {} values, which is the limit", flag, most_levels));
        }
    }
    return expanded;
}

}  // namespace shmemtune::tune
