#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shmemtune {

struct PtxInstruction {
    std::string opcode;  ///< With its suffixes, as in "st.global.u32".
    std::vector<std::string> operands;
    bool is_predicated = false;
};

std::vector<PtxInstruction> ptx_instructions(std::string_view text);

/// The n of the first %n in an operand.
std::optional<std::size_t> ptx_argument(std::string_view operand);

/// What a load or store with this opcode moves.
int ptx_access_bytes(std::string_view opcode);

/// These rewrite a string literal of an asm statement so that Clang accepts it on any target:
/// %laneid becomes $laneid, and "=f" becomes "=r".
std::string without_bare_registers(std::string_view literal);
std::string as_register_constraint(std::string_view literal);

}  // namespace shmemtune
