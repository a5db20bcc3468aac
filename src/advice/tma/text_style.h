#pragma once

#include "model/layout.h"

namespace shmemtune::tma {

/// Lines of code with no indentation. One that starts with `#` stays at the margin, and an empty
/// one is kept only where the lines stand on their own.
using Lines = std::vector<std::string>;

inline constexpr std::string_view blanks = " \t";

std::size_t line_start(std::string_view text, std::size_t offset);
std::string indent_at(std::string_view text, std::size_t offset);
bool starts_line(std::string_view text, std::size_t offset);

/// The line feed, if only blanks and a comment come before it.
std::optional<std::size_t> line_end_after(std::string_view text, std::size_t offset);

std::string indented(const std::string& line, const std::string& indent);
/// Each line starts with a line feed.
std::string on_new_lines(const Lines& lines, const std::string& indent);
/// Without the indentation of the line on which the range starts.
Lines lines_of(std::string_view text, TextRange range);
Lines without_empty(Lines lines);

/// How the author lays code out. An offset is of the statement whose indentation the result gets.
class TextStyle {
public:
    explicit TextStyle(const LaidOutFile& file);

    /// On one line, or broken between arguments if that is too long for the file.
    [[nodiscard]] Lines call(std::size_t offset, const std::string& opening,
                             const std::vector<std::string>& arguments,
                             std::string_view closing) const;
    [[nodiscard]] Lines assignment(std::size_t offset, const std::string& head,
                                   const std::string& rest) const;

    /// An edited call with its arguments laid out anew. None if it is well as it is.
    [[nodiscard]] std::optional<std::string> refilled(TextRange statement, std::string_view edited,
                                                      std::size_t edit_offset) const;

    std::string unit;  ///< One level of indentation.
    bool has_braces_on_own_lines = false;

private:
    std::string_view text_;
    std::size_t line_limit_ = 80;
};

}  // namespace shmemtune::tma
