#pragma once

// toml++ asserts what bad input can break, as that a key follows "[", and then reports it itself.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include "evidence/profile/toml_depth.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune {

/// Throws InputError if the text is no TOML, nests too deeply, or holds no key.
inline toml::table parse_toml(std::string_view text, const std::string& file) {
    check_toml_depth(text, file);
    try {
        toml::table table = toml::parse(text);
        if (table.empty()) throw InputError(file, 0, "holds no key");
        return table;
    } catch (const toml::parse_error& error) {
        throw InputError(file, error.source().begin.line,
                         formatted("is not valid TOML: {}", error.description()));
    }
}

}  // namespace shmemtune
