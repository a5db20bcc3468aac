#pragma once

#include <string>

namespace shmemtune {

/// "76.7785", "50,331,648" or "3.352 trillion". Only a tiny or a vast number has an exponent.
std::string readable_number(double value);

/// "0.25", "9876" or "50.33M", for a narrow column.
std::string compact_number(double value);

/// "0.123", "45.6" or "7890": three digits, or all before the point.
std::string three_digits(double value);

/// "1.5 MiB", of a count of bytes.
std::string in_binary_units(double value);

}  // namespace shmemtune
