#pragma once

#include <optional>
#include <string>

#include "model/kernel.h"
#include "source/syntax.h"

/// Questions about a unit that the device and the host side both ask.
namespace shmemtune::syntax {

SourcePlace place_at(const Unit& unit, std::uint32_t file, std::uint32_t offset);
SourcePlace place_of(const Unit& unit, TokenIndex token);

/// The whole line, trimmed.
std::string line_of(const Unit& unit, TokenIndex token);

/// As written, on one line; or as expanded, for a part of a macro's body.
std::string text_of(const Unit& unit, TokenIndex first, TokenIndex last);
std::string text_of(const Unit& unit, const Node& node);

/// What a call or a function's name stands for, with a route template's arguments filled in.
std::optional<ApiFunction> api_of(const Node& node);

/// Its template, if an error kept Clang from instantiating the body.
const Function& definition_of(const Function& function);

/// A template stands for itself only while no instance has a body.
bool is_replaced_by_instances(const Function& function);

/// Under any casts.
const Node& bare(const Node& node);

/// C's arithmetic on 64 bits. None for an unknown operator, or where C has no answer.
std::optional<std::int64_t> fold(std::string_view op, std::int64_t left, std::int64_t right);

}  // namespace shmemtune::syntax
