#include "source/ptx.h"

#include "support/text.h"

namespace shmemtune {
namespace {

/// Splits at the commas outside brackets and braces.
std::vector<std::string> operands_of(std::string_view text) {
    std::vector<std::string> operands(1);
    int depth = 0;
    for (const char c : text) {
        if (c == '{' || c == '[') ++depth;
        if (c == '}' || c == ']') --depth;
        if (c == ',' && depth == 0) {
            operands.emplace_back();
        } else if (c > ' ') {
            operands.back() += c;
        }
    }
    if (operands.back().empty()) operands.pop_back();
    return operands;
}

}  // namespace

std::vector<PtxInstruction> ptx_instructions(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    std::vector<PtxInstruction> instructions;
    for (std::string_view rest : split(text, ';')) {
        PtxInstruction instruction;
        while (instruction.opcode.empty()) {
            rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n{}"), rest.size()));
            if (rest.empty()) break;
            const std::string_view ends = rest.starts_with("//") ? "\n" : blanks;
            const std::string_view word = rest.substr(0, rest.find_first_of(ends));
            rest.remove_prefix(word.size());
            if (word.starts_with('@')) {
                instruction.is_predicated = true;
            } else if (!word.ends_with(':') && !word.starts_with("//")) {
                instruction.opcode = word;
            }
        }
        if (instruction.opcode.empty() || instruction.opcode.starts_with('.')) continue;
        instruction.operands = operands_of(rest);
        instructions.push_back(std::move(instruction));
    }
    return instructions;
}

std::optional<std::size_t> ptx_argument(std::string_view operand) {
    const std::size_t sign = operand.find('%');
    if (sign == std::string_view::npos) return std::nullopt;
    operand.remove_prefix(sign + 1);
    return parse_count(operand.substr(0, operand.find_first_not_of("0123456789")));
}

int ptx_access_bytes(std::string_view opcode) {
    int lanes = 1;
    int bytes = 0;
    for (const std::string_view part : words(opcode, ".")) {
        const std::optional<int> number = parse_count(part.substr(1));
        if (!number || *number > 256) continue;
        if (part[0] == 'v') lanes = *number;
        if (contains("bsuf", part.substr(0, 1))) bytes = *number / 8;
    }
    return lanes * bytes;
}

std::string without_bare_registers(std::string_view literal) {
    std::string text(literal);
    for (std::size_t i = 0; i + 1 < text.size(); ++i) {
        if (text[i] != '%') continue;
        if (text[i + 1] == '%') {
            ++i;
        } else if (is_letter(text[i + 1]) || text[i + 1] == '_') {
            text[i] = '$';
        }
    }
    return text;
}

std::string as_register_constraint(std::string_view literal) {
    std::string text(literal);
    const std::string_view letters = trim(literal, "\"=+&");
    if (letters.size() == 1 && is_letter(letters[0])) text[letters.data() - literal.data()] = 'r';
    return text;
}

}  // namespace shmemtune
