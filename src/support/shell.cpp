#include "support/shell.h"

#include "support/text.h"

namespace shmemtune {
namespace {

bool ends_word(char c) {
    return contains(" \t;&|", std::string_view(&c, 1));
}

/// Takes one word off the front of the line.
ShellWord take_word(std::string_view& line) {
    ShellWord word;
    char quote = 0;  // '$' stands for $'...'
    int open_brackets = 0;
    std::size_t i = 0;
    for (; i < line.size() && (quote != 0 || open_brackets > 0 || !ends_word(line[i])); ++i) {
        const char c = line[i];
        const char next = i + 1 < line.size() ? line[i + 1] : '\0';
        if (quote != 0 && c == (quote == '"' ? '"' : '\'')) {
            quote = 0;
        } else if (c == '\\' && quote != '\'') {
            if (next != '\0') word.text += line[++i];
        } else if (quote == 0 && c == '$' && next == '\'') {
            quote = line[i++];
        } else if (quote == 0 && (c == '"' || c == '\'')) {
            quote = c;
        } else {
            word.expands |= (quote == 0 || quote == '"') && (c == '$' || c == '`');
            if (word.expands && quote == 0) open_brackets += c == '(' ? 1 : c == ')' ? -1 : 0;
            word.text += c;
        }
    }
    line.remove_prefix(i);
    return word;
}

}  // namespace

std::string shell_quote(std::string_view text) {
    const bool plain = std::ranges::all_of(text, [](char c) {
        return is_letter(c) || is_digit(c) || contains("_-+.,:/=@%", std::string_view(&c, 1));
    });
    if (plain && !text.empty()) return std::string(text);
    return "'" + join(split(text, '\''), "'\\''") + "'";
}

std::string shell_command(const std::vector<std::string>& arguments) {
    std::vector<std::string> quoted;
    quoted.reserve(arguments.size());
    for (const std::string& argument : arguments) quoted.push_back(shell_quote(argument));
    return join(quoted, " ");
}

std::string first_set_of(const std::vector<std::string_view>& variables) {
    std::string text;
    for (const std::string_view name : variables) text.append("${").append(name).append(":-");
    return text + std::string(variables.size(), '}');
}

std::vector<ShellWord> shell_words(std::string_view line) {
    std::vector<ShellWord> found;
    while (!(line = trim(line)).empty() && line.front() != '#') {
        if (ends_word(line.front())) {
            found.push_back({std::string(1, line.front())});
            line.remove_prefix(1);
        } else {
            found.push_back(take_word(line));
        }
    }
    return found;
}

}  // namespace shmemtune
