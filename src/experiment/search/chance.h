#pragma once

#include <cmath>
#include <numbers>
#include <random>

namespace shmemtune::tune {

/// The library's distributions would give a seed other draws under another library.
class Chance {
public:
    explicit Chance(std::uint32_t seed) : random_(seed) {}

    std::size_t below(std::size_t count) { return random_() % count; }
    double uniform() { return (static_cast<double>(random_()) + 0.5) / 0x1p32; }
    double normal() {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

private:
    std::mt19937 random_;
};

}  // namespace shmemtune::tune
