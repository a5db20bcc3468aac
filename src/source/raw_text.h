#pragma once

#include <string>
#include <vector>

#include "model/kernel.h"
#include "source/syntax.h"

/// What can be read from source that has not been preprocessed.
namespace shmemtune {

std::vector<Suppression> suppressions_in(const syntax::File& file);

/// The first NVSHMEM call, kernel or launch in some code, or nothing.
std::string first_item_of_interest(std::string_view code);

}  // namespace shmemtune
