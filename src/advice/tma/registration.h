#pragma once

#include "advice/tma/refusals.h"

namespace shmemtune::tma {

/// For a kernel that does not register: the give, and a release on every exit after it.
void add_registration(const Subject& subject, Draft& draft, Obstacles& obstacles);

/// For one that does: the releases and the barriers that it lacks.
void complete_registration(const Subject& subject, Draft& draft, Obstacles& obstacles);

/// A give or release that only some threads call.
struct LeadersCall {
    std::vector<std::size_t> statements;  ///< The call comes last, after any declarations it needs.
    std::size_t guard;  ///< The `if` around it, which tests nothing but the thread's index.
};

std::vector<LeadersCall> find_leaders_calls(const Subject& subject, Obstacles& obstacles);

}  // namespace shmemtune::tma
