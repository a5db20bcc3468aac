#pragma once

#include <set>

#include "advice/kernel/profile.h"

namespace shmemtune::tma {

/// The objects and pointer parameters that a value may derive from, on any path.
class PointsTo {
public:
    using Roots = std::set<std::size_t>;

    explicit PointsTo(const Kernel& kernel);

    [[nodiscard]] Roots roots_of(const Expression& value) const;
    [[nodiscard]] bool escapes(std::size_t root) const { return stored_.contains(root); }

    /// Whether an operand of the event may point into the space.
    [[nodiscard]] bool may_be(const Event& event, std::optional<std::size_t> operand,
                              Space space) const;

    /// Whether it may point at a local, at a parameter or into constant memory.
    [[nodiscard]] bool may_be_beyond_tma(const Event& event,
                                         std::optional<std::size_t> operand) const;

private:
    bool spread(const std::vector<Statement>& body);

    const Kernel& kernel_;
    std::vector<Roots> roots_;  ///< By variable.
    Roots stored_;              ///< Those whose address is in memory, so that any load may give it.
};

}  // namespace shmemtune::tma
