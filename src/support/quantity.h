#pragma once

#include <optional>
#include <string_view>

namespace shmemtune {

/// A finite number, and what follows it without the blanks between.
struct WrittenQuantity {
    double number = 0;
    std::string_view unit;
};

std::optional<WrittenQuantity> parse_quantity(std::string_view text);

/// 0.02 for "2%".
std::optional<double> parse_percentage(std::string_view text);

struct TimeUnit {
    std::string_view name;  ///< ns, us, ms or s.
    double nanoseconds;
};

/// By any usual spelling, such as µs, usec or microseconds, in any letter case.
std::optional<TimeUnit> parse_time_unit(std::string_view text);
std::optional<double> nanoseconds_in_unit(std::string_view unit);

/// "120 us" or "1.5 ms", in nanoseconds.
std::optional<double> parse_nanoseconds(std::string_view text);

/// A length of time as a user types it: "90s", "1.5 h", "1h30m" or "01:30:00".
std::optional<double> parse_seconds(std::string_view text);

struct PrefixedUnit {
    double scale;
    std::string_view base;
};

/// 1e9 and "B/s" for "GB/s", and 1024 and "b" for "kib". The caller checks the base, as the m of
/// "ms" is taken for a prefix too.
PrefixedUnit split_prefix(std::string_view unit);

/// "3.35 TB/s", "256 MiB", "67 TFLOPS" or "1e9". A G is 10^9, and a Gi 2^30.
std::optional<double> parse_amount(std::string_view text);

}  // namespace shmemtune
