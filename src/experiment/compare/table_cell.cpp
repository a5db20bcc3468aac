#include "experiment/compare/table_cell.h"

#include <array>
#include <cmath>

#include "experiment/compare/unit.h"
#include "support/parse_number.h"
#include "support/text.h"

namespace shmemtune::compare {
namespace {

constexpr std::array<std::string_view, 3> plus_minus_signs{"\xc2\xb1", "+/-", "+-"};

bool take_plus_minus(std::string_view& text) {
    for (const std::string_view sign : plus_minus_signs) {
        if (!text.starts_with(sign)) continue;
        text = trim(text.substr(sign.size()));
        return true;
    }
    return false;
}

std::string take_digits(std::string_view& text) {
    const auto digit_at = [&](std::size_t at) { return at < text.size() && is_digit(text[at]); };
    std::string digits;
    if (text.starts_with("\xe2\x88\x92")) {
        digits = "-";
        text.remove_prefix(3);
    }
    std::size_t end = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
    if (!digit_at(end) && !(text.substr(end).starts_with('.') && digit_at(end + 1))) return "";
    while (digit_at(end) || (digit_at(end + 1) && contains(".,'_ ", text.substr(end, 1)))) {
        if (text[end] == ' ' && (!digit_at(end + 3) || !digit_at(end + 2) || digit_at(end + 4)))
            break;
        ++end;
    }
    if (end < text.size() && to_lower(text[end]) == 'e') {
        const bool is_signed = text.substr(end + 1).find_first_of("+-") == 0;
        for (std::size_t at = end + (is_signed ? 2 : 1); digit_at(at);) end = ++at;
    }
    digits += text.substr(0, end);
    text = trim(text.substr(end));
    return digits;
}

bool is_suffix(std::string_view text) {
    return is_one_of(text, {"%", "x", "\xc3\x97"}) || size_unit(text) || parse_unit(text);
}

}  // namespace

std::optional<NumberCell> split_number(std::string_view text) {
    text = trim(text, " \t*`~");
    NumberCell cell{take_digits(text)};
    if (cell.digits.empty()) return std::nullopt;
    const auto take_suffix = [&] {
        const std::size_t end =
            std::min({text.find_first_of(" (+*"), text.find(plus_minus_signs[0]), text.size()});
        const std::string_view suffix = text.substr(0, end);
        text = trim(text.substr(end), " *");
        return suffix;
    };
    if (const auto power = cell.digits == "2" && text.starts_with('^') ? parse_count(text.substr(1))
                                                                       : std::nullopt;
        power && *power < 60)
        return NumberCell{std::to_string(std::int64_t{1} << *power)};
    cell.suffix = take_suffix();
    const bool is_bracketed = text.starts_with('(') && text.ends_with(')');
    if (is_bracketed) text = trim(text, "() ");
    if (take_plus_minus(text)) {
        cell.spread = take_digits(text);
        if (cell.spread.empty()) return std::nullopt;
        if (const std::string_view suffix = take_suffix(); suffix == "%") {
            cell.spread += '%';
        } else if (!suffix.empty() && !cell.suffix.empty() && suffix != cell.suffix) {
            return std::nullopt;
        } else if (!suffix.empty()) {
            cell.suffix = suffix;
        }
    }
    const bool is_remark = is_bracketed || (text.starts_with('(') && text.ends_with(')'));
    if ((!text.empty() && !is_remark) || !is_suffix(cell.suffix)) return std::nullopt;
    return cell;
}

bool is_missing_cell(std::string_view text) {
    return is_one_of(text, {"", "-", "--", "---", "\xe2\x80\x93", "\xe2\x80\x94", "?", "n/a", "na",
                            "#n/a", "nan", "null", "oom", "skipped"});
}

std::optional<int> size_unit(std::string_view text) {
    if (is_one_of(text, {"byte", "bytes"})) return 1;
    return bytes_in_unit(text);
}

bool is_size_cell(std::string_view text) {
    const auto cell = split_number(text);
    return cell && cell->spread.empty() && is_digit(cell->digits.front()) &&
           size_unit(cell->suffix);
}

bool is_size_heading(std::string_view text) {
    const auto parts = words(text, " _()[]#/\\");
    return icontains(text, "size") ||
           (!split_off_unit(text).unit && std::ranges::any_of(parts, [](std::string_view word) {
               return is_one_of(word, {"bytes", "nbytes", "length", "len", "payload"});
           }));
}

std::optional<int> bytes_by_heading(std::string_view heading) {
    std::string spaced;
    for (std::size_t i = 0; i < heading.size(); ++i) {
        // As in "msgSizeKiB".
        const auto is_capital = [&](std::size_t at) {
            return to_lower(heading[at]) != heading[at];
        };
        if (i > 2 && is_capital(i) && is_letter(heading[i - 1]) && !is_capital(i - 1) &&
            heading.substr(i - 1, 2) != "iB")
            spaced += ' ';
        spaced += to_lower(heading[i]);
    }
    std::optional<int> unit;
    bool counts_things = false;
    const auto parts = words(spaced, " _-()[],/#\\");
    for (std::string_view word : parts) {
        if (is_one_of(word, {"log", "log2", "log10", "lg"})) return std::nullopt;
        if (const auto at = word.find("size"); at != std::string_view::npos && at + 4 < word.size())
            word.remove_prefix(at + 4);
        if (size_unit(word)) unit = size_unit(word);
        counts_things |=
            std::ranges::any_of(words("batch world hidden grid block team group cluster vocab seq "
                                      "elem nelem token count float double word thread"),
                                [&](std::string_view thing) { return word.starts_with(thing); });
    }
    if (unit || counts_things) return unit;
    const bool is_bytes = parts.empty() || is_size_heading(spaced) ||
                          (parts.size() == 1 && is_one_of(parts[0], {"msg", "message"}));
    return is_bytes ? std::optional(1) : std::nullopt;
}

std::vector<std::string_view> cells_between_blanks(std::string_view row) {
    std::vector<std::string_view> cells;
    bool goes_on = false;
    for (std::string_view word : words(row)) {
        std::string_view after_sign = word;
        const bool is_spread = take_plus_minus(after_sign);
        const bool is_part = is_spread || word.starts_with('(') || is_suffix(word);
        if (!cells.empty() && (goes_on || (is_part && split_number(cells.back())))) {
            cells.back() = {cells.back().begin(), word.end()};
        } else {
            cells.push_back(word);
        }
        goes_on =
            std::ranges::any_of(plus_minus_signs,
                                [&](std::string_view sign) { return word.ends_with(sign); }) ||
            (contains(cells.back(), " (") && !contains(cells.back(), ")"));
    }
    return cells;
}

std::optional<char> decimal_mark_in(std::string_view digits) {
    digits = trim(digits, "+-%");
    const std::size_t last = digits.find_last_of(".,");
    if (last == std::string_view::npos) return std::nullopt;
    const char mark = digits[last];
    if (digits.find(mark) != last) return mark == '.' ? ',' : '.';
    const bool could_group = digits.find_first_not_of("0123456789") == last &&
                             digits.size() - last == 4 && last >= 1 && last <= 3 &&
                             digits.front() != '0';
    return could_group ? std::nullopt : std::optional(mark);
}

std::optional<PrintedNumber> read_digits(std::string_view digits, char decimal_mark) {
    if (digits.starts_with('+')) digits.remove_prefix(1);
    const std::size_t exponent = std::min(digits.find_first_of("eE"), digits.size());
    const std::size_t mark = std::min(digits.find(decimal_mark), exponent);
    const auto groups = words(digits.substr(0, mark), ".,'_ ");
    for (std::size_t i = 1; i < groups.size(); ++i) {
        if (groups[i].size() != 3) return std::nullopt;
    }
    const std::string_view fraction =
        mark < exponent ? digits.substr(mark + 1, exponent - mark - 1) : "";
    std::string plain = join(groups, "");
    const std::string all_digits = plain + std::string(fraction);
    plain.append(".").append(fraction).append("0").append(digits.substr(exponent));
    const auto value = parse_whole<double>(plain);
    if (!value || !std::isfinite(*value)) return std::nullopt;
    const auto significant = static_cast<int>(
        all_digits.size() - std::min(all_digits.find_first_of("123456789"), all_digits.size()));
    const int decimals =
        exponent == digits.size() || *value == 0
            ? static_cast<int>(fraction.size())
            : significant - 1 - static_cast<int>(std::floor(std::log10(std::abs(*value))));
    return PrintedNumber{*value, decimals, significant};
}

}  // namespace shmemtune::compare
