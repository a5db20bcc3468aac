#pragma once

#include <set>

#include "source/host/term.h"

namespace shmemtune::host {

/// By the name of a function, what all its callers agree on for each argument.
using Arguments = std::map<std::string, std::vector<Term>, std::less<>>;

/// The calls that one walk over the host's code saw. They go by name, so that the overloads and
/// instances of a function share their callers, and no call is missed for being resolved wrongly.
class Callers {
public:
    void note_call(const std::string& caller, const std::string& callee,
                   const std::vector<Term>& arguments);
    void note_launch(const std::string& function) { launchers_.insert(function); }

    /// For the functions that lead to a launch, and that nothing unseen can call.
    [[nodiscard]] Arguments agreed(const syntax::Unit& unit) const;

private:
    Arguments arguments_;
    std::map<std::string, std::set<std::string>> callers_;
    std::set<std::string> launchers_;
};

}  // namespace shmemtune::host
