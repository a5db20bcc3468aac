#pragma once

#include <optional>
#include <string>
#include <string_view>

/// What the text around a number in a line of output says about it.
namespace shmemtune {

struct PrintedUnit {
    enum class Kind { other, time, bytes, byte_rate, operation_rate };

    std::string name;  ///< Of an unknown kind, it is whatever word follows the number.
    Kind kind = Kind::other;
    double scale = 1;
    bool is_label = false;  ///< Another number follows the word, and may be its owner.

    /// For a report: empty unless the name is sure to be the number's unit.
    [[nodiscard]] std::string sure_name() const;

    /// What turns a value into one in `other`. None if they measure different things.
    [[nodiscard]] std::optional<double> factor_to(const PrintedUnit& other) const;
};

struct NumberContext {
    PrintedUnit unit;
    std::string rate;  ///< The word that shows it to be a rate, if one does.
    std::string time;
};

/// All of the number of which `part`, a piece of `line`, is some digits.
std::string_view whole_number(std::string_view line, std::string_view part, bool takes_sign);

/// Whether a comma that lies outside `match` joins the number to more digits, as in 1,200 or 1,5.
bool is_cut_at_comma(std::string_view line, std::string_view match, std::string_view number);

/// Whether the number is one field of a time such as 1:10.0, whose colon lies outside `match`.
bool is_cut_from_clock(std::string_view line, std::string_view match, std::string_view number);

NumberContext context_of(std::string_view line, std::string_view number);

}  // namespace shmemtune
