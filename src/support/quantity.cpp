#include "support/quantity.h"

#include <array>
#include <charconv>
#include <cmath>

#include "support/text.h"

namespace shmemtune {
namespace {

/// The first spelling is its name. A µ may be the micro sign or the Greek letter.
constexpr auto time_spellings = std::to_array<std::pair<std::string_view, double>>({
    {"ns nsec nsecs nanoseconds", 1},
    {"us \u00b5s \u03bcs usec usecs \u00b5sec \u03bcsec microseconds", 1e3},
    {"ms msec msecs milliseconds", 1e6},
    {"s sec secs seconds", 1e9},
});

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

}  // namespace

std::optional<WrittenQuantity> parse_quantity(std::string_view text) {
    text = trim(text, " \t\r+");
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
    return WrittenQuantity{number, trim(text.substr(end - text.data()))};
}

std::optional<double> parse_percentage(std::string_view text) {
    const auto quantity = parse_quantity(text);
    if (!quantity || quantity->unit != "%") return std::nullopt;
    return quantity->number / 100;
}

std::optional<TimeUnit> parse_time_unit(std::string_view text) {
    const std::string folded = lower(text);
    for (const auto& [spellings, nanoseconds] : time_spellings) {
        if (contains(spellings, folded) && includes(words(spellings), folded))
            return TimeUnit{first_word(spellings), nanoseconds};
    }
    return std::nullopt;
}

std::optional<double> nanoseconds_in_unit(std::string_view unit) {
    const auto known = parse_time_unit(unit);
    return known ? std::optional(known->nanoseconds) : std::nullopt;
}

std::optional<double> parse_nanoseconds(std::string_view text) {
    const auto quantity = parse_quantity(text);
    const auto scale = quantity ? nanoseconds_in_unit(quantity->unit) : std::nullopt;
    return scale ? std::optional(quantity->number * *scale) : std::nullopt;
}

std::optional<double> parse_seconds(std::string_view text) {
    return contains(text, ":") ? clock_seconds(text) : seconds_with_units(text);
}

PrefixedUnit split_prefix(std::string_view unit) {
    const std::size_t step =
        unit.empty() ? std::string_view::npos : std::string_view("kmgtp").find(to_lower(unit[0]));
    if (step == std::string_view::npos) return {1, unit};
    const bool is_binary = istarts_with(unit.substr(1), "i");
    return {std::pow(is_binary ? 1024.0 : 1000.0, static_cast<double>(step + 1)),
            unit.substr(is_binary ? 2 : 1)};
}

std::optional<double> parse_amount(std::string_view text) {
    const auto quantity = parse_quantity(text);
    if (!quantity) return std::nullopt;
    auto [scale, unit] = split_prefix(quantity->unit);
    if (unit.ends_with("/s")) unit.remove_suffix(2);
    // A small b could be bits or bytes.
    if (unit != "B" && !is_one_of(unit, {"", "bytes", "flop", "flops", "ops"})) return std::nullopt;
    return quantity->number * scale;
}

}  // namespace shmemtune
