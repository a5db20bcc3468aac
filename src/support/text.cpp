#include "support/text.h"

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "support/parse_number.h"

namespace shmemtune {
namespace {

/// Room for these spares most lines a second allocation.
constexpr std::size_t usual_fields = 8;

bool same_letter(char a, char b) {
    return to_lower(a) == to_lower(b);
}

/// For the few characters of a set, this is faster than the library's search.
bool is_among(char c, std::string_view characters) {
    for (const char other : characters) {
        if (c == other) return true;
    }
    return false;
}

/// False only if none of the eight places from `text` on has the marker's first and last letter.
bool may_start_within_eight(const char* text, std::string_view marker) {
    constexpr std::uint64_t each_byte = 0x0101010101010101;
    const auto mismatch = [](const char* bytes, char wanted) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, bytes, sizeof eight);
        return (eight ^ each_byte * static_cast<unsigned char>(wanted)) & ~(each_byte * 0x20);
    };
    const std::uint64_t both =
        mismatch(text, marker.front()) | mismatch(text + marker.size() - 1, marker.back());
    return ((both - each_byte) & ~both & each_byte * 0x80) != 0;
}

std::string_view take_number(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 0; i < a.size(); ++i) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 0; j < b.size(); ++j) {
            const std::size_t replace = diagonal + (same_letter(a[i], b[j]) ? 0 : 1);
            diagonal = row[j + 1];
            row[j + 1] = std::min({replace, row[j] + 1, diagonal + 1});
        }
    }
    return row.back();
}

/// The length of the printable UTF-8 character that the text starts with, or 0.
std::size_t printable_length(std::string_view text) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
    if (byte(0) < 0x80) return (byte(0) >= 0x20 && byte(0) != 0x7f) || byte(0) == '\n' ? 1 : 0;
    const std::size_t length = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
    if (byte(0) < 0xc2 || byte(0) > 0xf4 || text.size() < length) return 0;
    char32_t code = byte(0) & (0xffU >> (length + 1));
    for (std::size_t i = 1; i < length; ++i) {
        if ((byte(i) & 0xc0) != 0x80) return 0;
        code = code << 6 | (byte(i) & 0x3fU);
    }
    const char32_t least = length == 4 ? 0x10000 : length == 3 ? 0x800 : 0xa0;
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    const bool reorders_text =
        (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < least || code > 0x10ffff || surrogate || reorders_text ? 0 : length;
}

}  // namespace

std::string_view trim(std::string_view text, std::string_view characters) {
    while (!text.empty() && is_among(text.front(), characters)) text.remove_prefix(1);
    while (!text.empty() && is_among(text.back(), characters)) text.remove_suffix(1);
    return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> fields;
    fields.reserve(usual_fields);
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
        fields.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    fields.push_back(text);
    return fields;
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> found;
    std::array<bool, 256> separates{};
    for (const char c : separators) separates[static_cast<unsigned char>(c)] = true;
    for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
        while (end < text.size() && !separates[static_cast<unsigned char>(text[end])]) ++end;
        if (end == start) continue;
        found.reserve(usual_fields);
        found.push_back(text.substr(start, end - start));
    }
    return found;
}

std::string_view first_word(std::string_view text) {
    text = trim(text);
    return {text.begin(), std::ranges::find_if(text, [](char c) { return c == ' ' || c == '\t'; })};
}

std::string lower(std::string_view text) {
    std::string folded(text);
    std::ranges::transform(folded, folded.begin(), to_lower);
    return folded;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool iequals(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, same_letter);
}

bool istarts_with(std::string_view text, std::string_view prefix) {
    return iequals(text.substr(0, prefix.size()), prefix);
}

bool icontains(std::string_view text, std::string_view part) {
    return text_after(text, part).has_value();
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
    return std::ranges::any_of(choices, [&](auto choice) { return iequals(text, choice); });
}

std::optional<std::string_view> text_after(std::string_view text, std::string_view marker) {
    // Every reader asks this of every line, so eight places are ruled out at a time.
    constexpr std::size_t stride = 8;
    if (marker.empty()) return text;
    if (text.size() < marker.size()) return std::nullopt;
    const std::size_t places = text.size() - marker.size() + 1;
    for (std::size_t first = 0; first < places; first += stride) {
        if (places >= stride &&
            !may_start_within_eight(text.data() + std::min(first, places - stride), marker))
            continue;
        for (std::size_t at = first; at < std::min(first + stride, places); ++at) {
            if (iequals(text.substr(at, marker.size()), marker))
                return text.substr(at + marker.size());
        }
    }
    return std::nullopt;
}

std::optional<int> parse_count(std::string_view text, int base) {
    return text.starts_with('-') ? std::nullopt : parse_whole<int>(text, base);
}

std::optional<double> leading_number(std::string_view text) {
    if (text.empty() || !is_digit(text.front())) return std::nullopt;
    double value = 0;
    const auto result =
        std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
    return result.ec == std::errc() ? std::optional(value) : std::nullopt;
}

std::optional<int> bytes_in_unit(std::string_view unit) {
    if (is_one_of(unit, {"", "b"})) return 1;
    if (is_one_of(unit, {"k", "kb", "kib"})) return 1 << 10;
    if (is_one_of(unit, {"m", "mb", "mib"})) return 1 << 20;
    if (is_one_of(unit, {"g", "gb", "gib"})) return 1 << 30;
    return std::nullopt;
}

bool natural_less(std::string_view a, std::string_view b) {
    std::string_view left = a;
    std::string_view right = b;
    while (!left.empty() && !right.empty()) {
        if (is_digit(left.front()) && is_digit(right.front())) {
            const std::string_view x = take_number(left);
            const std::string_view y = take_number(right);
            if (x != y) return x.size() != y.size() ? x.size() < y.size() : x < y;
        } else if (left.front() != right.front()) {
            return left.front() < right.front();
        } else {
            left.remove_prefix(1);
            right.remove_prefix(1);
        }
    }
    return left.size() != right.size() ? left.empty() : a < b;
}

std::optional<std::string_view> nearest(std::string_view typo,
                                        const std::vector<std::string_view>& candidates) {
    std::optional<std::string_view> best;
    std::size_t limit = 3 + typo.size() / 6;
    for (const std::string_view candidate : candidates) {
        const std::size_t distance = edit_distance(typo, candidate);
        if (distance >= limit) continue;
        limit = distance;
        best = candidate;
    }
    return best;
}

std::string printable(std::string_view text) {
    const auto plain = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; });
    std::string safe(text.begin(), plain);
    text.remove_prefix(safe.size());
    while (!text.empty()) {
        const std::size_t length = printable_length(text);
        safe += length > 0 ? text.substr(0, length) : text.front() == '\t' ? " " : "?";
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return safe;
}

}  // namespace shmemtune
