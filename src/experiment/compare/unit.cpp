#include "experiment/compare/unit.h"

#include <cmath>

#include "support/format.h"
#include "support/quantity.h"
#include "support/text.h"

namespace shmemtune::compare {
namespace {

constexpr std::string_view unit_borders = " \t()[]{},;:_=*#";

std::optional<Unit> time_unit(std::string_view text) {
    const auto time = parse_time_unit(text);
    if (!time) return std::nullopt;
    return Unit{std::string(time->name), Unit::Kind::time, time->nanoseconds / 1000};
}

/// "gb" of "gb/s".
std::optional<std::string_view> amount_each_second(std::string_view text) {
    for (const std::string_view ending : {"/s", "/sec", "/second", "_per_s", "_per_sec", "_s"}) {
        if (text.ends_with(ending)) return text.substr(0, text.size() - ending.size());
    }
    if (text.ends_with("ops")) return text;
    if (text.ends_with("ps")) return text.substr(0, text.size() - 2);
    return std::nullopt;
}

bool counts_operations(std::string_view text) {
    return is_one_of(text, {"op", "ops", "msg", "msgs", "messages", "it", "iter", "iters"});
}

}  // namespace

double Unit::microseconds(double value, std::int64_t size) const {
    if (kind == Kind::time) return value * scale;
    return (kind == Kind::rate ? 1 : std::max<double>(size, 1)) / (value * scale);
}

double Unit::value_of(double microseconds, std::int64_t size) const {
    return kind == Kind::time ? microseconds / scale : this->microseconds(microseconds, size);
}

std::optional<Unit> parse_unit(std::string_view text) {
    const std::string folded = lower(text);
    if (const auto time = time_unit(folded)) return time;
    if (is_one_of(folded, {"us/op", "us/iter"})) return time_unit("us");
    if (is_one_of(folded, {"mmps", "mpps"})) return Unit{"Mop/s", Unit::Kind::rate, 1};
    auto amount = amount_each_second(folded);
    if (!amount || amount->empty()) return std::nullopt;

    const std::size_t step = std::string_view("kmgt").find(amount->front());
    const bool has_prefix = step != std::string_view::npos && !counts_operations(*amount);
    const std::string_view prefix = has_prefix ? std::string_view("KMGT").substr(step, 1) : "";
    const double power = has_prefix ? static_cast<double>(step + 1) : 0;
    amount->remove_prefix(prefix.size());
    const double decimal = std::pow(1000, power) / 1e6;
    if (counts_operations(*amount))
        return Unit{formatted("{}op/s", prefix), Unit::Kind::rate, decimal};
    if (has_prefix && *amount == "ib")
        return Unit{formatted("{}iB/s", prefix), Unit::Kind::bandwidth,
                    std::pow(1024, power) / 1e6};
    if (!is_one_of(*amount, {"b", "bit", "bits", "byte", "bytes"})) return std::nullopt;
    // "bytes_s" is a unit, but "b_s" is column B in seconds.
    if (folded == "b_s") return std::nullopt;
    const bool has_small_b = *amount == "b" && text[prefix.size()] == 'b';
    const bool is_bits =
        amount->starts_with("bit") || (has_small_b && (text != folded || folded.ends_with("bps")));
    return Unit{formatted("{}{}/s", prefix, is_bits ? 'b' : 'B'), Unit::Kind::bandwidth,
                is_bits ? decimal / 8 : decimal};
}

TextWithUnit split_off_unit(std::string_view heading) {
    const auto parts = words(heading, unit_borders);
    // The last first, and with the parts after it first, as in "gb_per_s".
    for (std::size_t end = parts.size(); end > 0; --end) {
        for (std::size_t start = end - std::min<std::size_t>(end, 3); start < end; ++start) {
            const std::string_view text(parts[start].begin(), parts[end - 1].end());
            const auto unit = parse_unit(text);
            if (!unit) continue;
            const std::string_view before(heading.begin(), text.begin());
            const std::string_view after(text.end(), heading.end());
            // "CX7 400 Gb/s" names a link.
            if (unit->kind == Unit::Kind::bandwidth && start > 0 &&
                parts[start - 1].end() + 1 == text.begin() && before.ends_with(' ') &&
                parse_count(parts[start - 1]) >= 10)
                continue;
            // A lone S may be a variant's name.
            if (text == "S" && !before.ends_with('(') && !before.ends_with('[')) continue;
            std::string rest = formatted("{}{}", before, after);
            for (const std::string_view empty : {"()", "[]", ", )"}) {
                if (const auto at = rest.find(empty); at != std::string::npos) rest.erase(at, 2);
            }
            return {join(words(trim(rest, " \t,;:_")), " "), unit};
        }
    }
    return {std::string(heading)};
}

std::optional<bool> names_a_time(std::string_view word) {
    if (is_one_of(word, {"latency", "lat", "time", "duration", "elapsed", "runtime", "rtt"}))
        return true;
    if (is_one_of(word, {"bandwidth", "bw", "algbw", "busbw", "throughput", "rate", "msgrate"}))
        return false;
    return std::nullopt;
}

std::optional<Unit> unit_in_title(std::string_view title) {
    std::optional<Unit> found;
    std::string_view previous;
    for (const std::string_view word : words(title, " \t()[]{},;:=*#\"`|")) {
        const std::string_view bare = trim(word, ".");
        const auto unit = parse_unit(bare);
        const char before = word.begin() == title.begin() ? '(' : *(word.begin() - 1);
        // "It gave us", "200 ops" and "took 5 s" name no column's unit.
        const bool is_english = is_one_of(bare, {"us", "s", "ops", "seconds"}) && before != '(' &&
                                before != '[' &&
                                !is_one_of(previous, {"in", "latency", "time", "unit", "units"});
        const bool is_figure = !previous.empty() && is_digit(previous.front()) && before == ' ' &&
                               previous.end() + 1 == word.begin();
        previous = word;
        if (!unit || is_english || is_figure) continue;
        if (found && !found->means(*unit)) return std::nullopt;
        found = unit;
    }
    return found;
}

}  // namespace shmemtune::compare
