#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shmemtune {

/// One word that a POSIX shell reads back as exactly this text.
std::string shell_quote(std::string_view text);

std::string shell_command(const std::vector<std::string>& arguments);

/// `${A:-${B:-}}`: what a shell expands to the first of the variables that has a value.
std::string first_set_of(const std::vector<std::string_view>& variables);

struct ShellWord {
    std::string text;
    /// It holds `$` or a backquote that a shell would expand, so its value is not known.
    bool expands = false;
};

/// The words of one line, unquoted, up to a comment. `;`, `&` and `|` are words of their own.
std::vector<ShellWord> shell_words(std::string_view line);

}  // namespace shmemtune
