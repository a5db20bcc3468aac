#pragma once

#include <string>
#include <vector>

#include "model/kernel.h"
#include "source/syntax.h"

/// What can be read from source that has not been preprocessed.
namespace shmemtune {

std::vector<Suppression> suppressions_in(const syntax::File& file);

/// The first words, literals and single characters, without blanks and comments.
std::vector<std::string_view> code_pieces(std::string_view code, std::size_t most = SIZE_MAX);

/// The first NVSHMEM call, kernel or launch in some code, or nothing.
std::string first_item_of_interest(std::string_view code);

}  // namespace shmemtune
