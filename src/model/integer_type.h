#pragma once

#include <cstdint>

namespace shmemtune {

struct IntegerType {
    int bits = 0;  ///< Zero for any other type.
    bool is_signed = true;

    bool operator==(const IntegerType&) const = default;

    /// What C makes of the number in this type. One of 64 bits keeps them, whatever its sign.
    [[nodiscard]] constexpr std::int64_t wrap(std::int64_t number) const {
        if (bits <= 0 || bits >= 64) return number;
        const std::uint64_t high = static_cast<std::uint64_t>(number) << (64 - bits);
        return is_signed ? static_cast<std::int64_t>(high) >> (64 - bits)
                         : static_cast<std::int64_t>(high >> (64 - bits));
    }
};

}  // namespace shmemtune
