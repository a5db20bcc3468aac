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

/// Unlike `../data` and `v1..v2`.
bool is_meant_as_range(std::string_view text) {
    const std::string_view numbers = trim(text, ".+- ");
    return contains(text, "..") && !numbers.empty() && is_digit(numbers.front()) &&
           numbers.find_first_not_of("0123456789.+- kKmMgGiB") == std::string_view::npos;
}

std::optional<std::int64_t> whole_number_in(std::string_view text) {
    const bool is_negative = text.starts_with('-');
    const auto count = parse_count(text.substr(is_negative ? 1 : 0));
    if (!count) return std::nullopt;
    return is_negative ? -std::int64_t{*count} : *count;
}

std::vector<std::string> counted_out(std::string_view text, const std::string& flag) {
    if (!is_meant_as_range(text)) return {};
    const std::string_view from = text.substr(0, text.find(".."));
    const auto first = whole_number_in(from);
    const auto last = whole_number_in(text.substr(from.size() + 2));
    if (!first || !last) {
        throw UserError(
            formatted("{}: '{}' is no range; write two whole numbers below 2^31, as 1..8, or a "
                      "doubling, as 4K:1M",
                      flag, text));
    }
    if (*last < *first)
        throw UserError(formatted("{}: {} is no range from small to large", flag, text));
    const std::size_t width = from.starts_with('0') ? from.size() : 0;
    std::vector<std::string> values;
    for (std::int64_t number = *first; number <= *last && values.size() <= most_levels; ++number) {
        std::string& value = values.emplace_back(std::to_string(number));
        value.insert(0, std::max(width, value.size()) - value.size(), '0');
    }
    return values;
}

}  // namespace

std::optional<std::string> failed_doubling(const std::vector<std::optional<std::string>>& values) {
    std::vector<std::string> texts;
    for (const auto& value : values) {
        if (value && !written_number(*value)) texts.push_back(*value);
    }
    if (texts.size() != 1) return std::nullopt;
    const auto ends = split(texts.front(), ':');
    const auto is_end = [](std::string_view end) { return end.empty() || written_number(end); };
    return ends.size() > 1 && std::ranges::all_of(ends, is_end) ? std::optional(texts.front())
                                                                : std::nullopt;
}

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
    const bool may_double =
        std::ranges::count_if(values, [](const auto& value) {
            return value && !written_number(*value) && !is_meant_as_range(*value);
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
