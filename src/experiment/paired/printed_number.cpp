#include "experiment/paired/printed_number.h"

#include <charconv>
#include <span>

#include "experiment/compare/unit.h"
#include "support/format.h"
#include "support/quantity.h"
#include "support/text.h"

namespace shmemtune {
namespace {

/// How far from a number its other digits, its unit and its label are sought.
constexpr std::size_t reach_of_number = 64;

std::string_view text_before_number(std::string_view line, std::string_view number) {
    const std::string_view before(line.begin(), number.begin());
    return before.substr(before.size() - std::min(before.size(), reach_of_number));
}

PrintedUnit printed_unit(std::string_view word) {
    using Kind = PrintedUnit::Kind;
    const std::string name(word);
    if (const auto unit = compare::parse_unit(word)) {
        if (unit->kind == compare::Unit::Kind::time) return {name, Kind::time, unit->scale};
        const bool is_bandwidth = unit->kind == compare::Unit::Kind::bandwidth;
        return {name, is_bandwidth ? Kind::byte_rate : Kind::operation_rate, unit->scale * 1e6};
    }
    if (is_one_of(word, {"min", "minutes"})) return {name, Kind::time, 6e7};
    const auto amount =
        word.empty() || !is_letter(word[0]) ? std::nullopt : parse_amount(formatted("1 {}", word));
    if (!amount || word == "m") return {name};
    const bool is_bytes = word.ends_with('B') || icontains(word, "bytes");
    return {name,
            icontains(word, "flop") ? Kind::operation_rate
            : is_bytes              ? Kind::bytes
                                    : Kind::other,
            *amount};
}

/// "200 ops" and "200 flops" may be counts.
bool is_unit_of_rate(std::string_view word) {
    return word.ends_with("/s") || word.ends_with("/sec") ||
           is_one_of(word,
                     {"Mbps", "Gbps", "Mops", "MFLOPS", "GFLOPS", "TFLOPS", "fps", "QPS", "IOPS"});
}

bool is_name_of_rate(std::string_view word) {
    return is_one_of(word, {"bandwidth", "bw", "algbw", "busbw", "throughput", "speedup"});
}

/// The last word that says what the number is. One after another number is that number's unit.
std::string_view label_before(std::string_view line, std::string_view number) {
    auto label = words(text_before_number(line, number), " \t()[]:=,_|\"");
    while (!label.empty() && is_one_of(label.back(), {"is", "was", "of", "avg", "average", "mean",
                                                      "median", "min", "max", "peak", "total"}))
        label.pop_back();
    if (label.empty() || label.back().size() < 2) return {};
    const bool is_taken = label.size() > 1 && leading_number(label[label.size() - 2]) &&
                          !is_name_of_rate(label.back());
    return is_taken ? std::string_view() : label.back();
}

bool says_per_second(std::span<const std::string_view> phrase, std::size_t at) {
    return at + 1 < phrase.size() && is_one_of(phrase[at], {"per"}) &&
           is_one_of(trim(phrase[at + 1], ",;"), {"s", "sec", "second"});
}

/// As in "120 samples per second" and "samples_per_sec: 120".
bool is_rate_in_words(std::string_view line, std::string_view number) {
    const auto after =
        words(std::string_view(number.end(), line.end()).substr(0, reach_of_number), " \t\r.)]");
    for (const std::size_t at : {0, 1}) {
        // If a number follows them, the words may be its label.
        if (says_per_second(after, at) &&
            (at + 2 == after.size() || !leading_number(after[at + 2]) ||
             after[at + 1].ends_with(',')))
            return true;
    }
    const std::string_view before = trim(text_before_number(line, number));
    const auto label = words(before, " \t()[]:=_|\"'");
    if (label.size() < 2 || !says_per_second(label, label.size() - 2)) return false;
    const bool is_taken = label.size() > 3 && leading_number(label[label.size() - 4]);
    return !is_taken || before.ends_with(':') || before.ends_with('=');
}

/// Two digits under 60, as the minutes and the seconds of a clock are.
bool starts_as_clock_field(std::string_view text) {
    return text.size() >= 2 && is_digit(text[0]) && text[0] < '6' && is_digit(text[1]) &&
           (text.size() == 2 || !is_digit(text[2]));
}

}  // namespace

std::string PrintedUnit::sure_name() const {
    return is_label || (kind == Kind::other && scale == 1) ? "" : name;
}

std::optional<double> PrintedUnit::factor_to(const PrintedUnit& other) const {
    if (kind == other.kind) return scale / other.scale;
    return name.empty() || other.name.empty() ? std::optional(1.0) : std::nullopt;
}

std::string_view whole_number(std::string_view line, std::string_view part, bool takes_sign) {
    const std::size_t first = part.data() - line.data();
    for (std::size_t at = first - std::min(first, reach_of_number); at <= first; ++at) {
        const char before = at == 0 ? ' ' : line[at - 1];
        const bool stands_free = !is_name_character(before) && before != line[at];
        const bool can_start =
            at == first || is_digit(line[at]) ||
            (stands_free && (line[at] == '.' || (takes_sign && line[at] == '-')));
        double value = 0;
        const auto [end, error] =
            std::from_chars(line.data() + at, line.data() + line.size(), value);
        if (can_start && error != std::errc::invalid_argument && end >= part.data() + part.size())
            return {line.data() + at, end};
    }
    return part;
}

bool is_cut_at_comma(std::string_view line, std::string_view match, std::string_view number) {
    const std::string_view before(line.begin(), number.begin());
    const std::string_view after(number.end(), line.end());
    const bool follows_comma = before.size() > 1 && before.back() == ',';
    // A pattern that names the comma before the number takes commas for separators.
    if (follows_comma && match.begin() < number.begin()) return false;
    return (follows_comma && is_digit(before[before.size() - 2])) ||
           (match.end() <= number.end() && !contains(number, ".") && after.size() > 1 &&
            after[0] == ',' && is_digit(after[1]));
}

bool is_cut_from_clock(std::string_view line, std::string_view match, std::string_view number) {
    const std::string_view before(line.begin(), number.begin());
    const std::string_view after(number.end(), line.end());
    if (match.end() <= number.end() && !contains(number, ".") && after.starts_with(':') &&
        starts_as_clock_field(after.substr(1)))
        return true;
    // With a unit, as in "0:12.5 us", what stands before the colon is a rank.
    return match.begin() >= number.begin() && before.size() > 1 && before.back() == ':' &&
           is_digit(before[before.size() - 2]) && starts_as_clock_field(number) &&
           context_of(line, number).unit.kind == PrintedUnit::Kind::other;
}

NumberContext context_of(std::string_view line, std::string_view number) {
    const auto following =
        words(std::string_view(number.end(), line.end()).substr(0, reach_of_number), " \t\r");
    const std::string_view word = following.empty() ? "" : trim(following[0], ",;.()[]|");
    NumberContext context{printed_unit(leading_number(word) ? "" : word)};
    PrintedUnit& unit = context.unit;
    unit.is_label = following.size() > 1 && word == following[0] && leading_number(following[1]);
    std::string_view telling = unit.is_label ? "" : word;
    const bool is_unknown = unit.kind == PrintedUnit::Kind::other;
    if (!is_unit_of_rate(telling) && (is_unknown || unit.is_label)) {
        telling = label_before(line, number);
        const PrintedUnit named = printed_unit(telling);
        if (is_unknown && named.kind != PrintedUnit::Kind::other) unit = named;
        if (is_name_of_rate(telling) && unit.kind != PrintedUnit::Kind::time)
            context.rate = telling;
    }
    if (is_unit_of_rate(telling)) context.rate = telling;
    if (context.rate.empty() && is_unknown && is_rate_in_words(line, number)) {
        // The label's last word is no unit of time.
        return {{}, "per second"};
    }
    if (printed_unit(telling).kind == PrintedUnit::Kind::time) context.time = telling;
    return context;
}

}  // namespace shmemtune
