#include "advice/moves/derived.h"

#include <algorithm>

#include "support/add_once.h"
#include "support/text.h"

namespace shmemtune::moves {
namespace {

Derived combined(const Derived& a, const Derived& b, double (*operation)(double, double)) {
    if (a.value && b.value) return operation(*a.value, *b.value);
    Derived result = a;
    result.value.reset();
    add_missing(result.missing, b.missing);
    return result;
}

}  // namespace

Derived Derived::lacking(std::string_view input) {
    Derived result = 0;
    result.value.reset();
    result.missing.emplace_back(input);
    return result;
}

Derived operator+(const Derived& a, const Derived& b) {
    return combined(a, b, [](double x, double y) { return x + y; });
}

Derived operator-(const Derived& a, const Derived& b) {
    return combined(a, b, [](double x, double y) { return x - y; });
}

Derived operator*(const Derived& a, const Derived& b) {
    return combined(a, b, [](double x, double y) { return x * y; });
}

Derived operator/(const Derived& a, const Derived& b) {
    return combined(a, b, [](double x, double y) { return y > 0 ? x / y : 0; });
}

Derived larger(const Derived& a, const Derived& b) {
    return combined(a, b, [](double x, double y) { return std::max(x, y); });
}

Derived smaller(const Derived& a, const Derived& b) {
    return combined(a, b, [](double x, double y) { return std::min(x, y); });
}

Derived is_below(const Derived& a, const Derived& b) {
    return combined(a, b, [](double x, double y) { return x < y ? 1.0 : 0.0; });
}

Derived share(const Derived& a) {
    return smaller(larger(a, 0), 1);
}

Derived first_known(const Derived& preferred, const Derived& other) {
    return !preferred.value && other.value ? other : preferred;
}

Derived or_at_least(const Derived& exact, const Derived& least, double enough) {
    return least.value >= enough ? first_known(exact, least) : exact;
}

Derived known_sum(const Derived& a, const Derived& b) {
    return first_known(a + b, first_known(a, b));
}

Clue clue_of(std::string_view id, std::string_view label, ClueUnit unit, const Derived& derived) {
    return {id, label, unit, derived.value, derived.missing};
}

void add_missing(std::vector<std::string>& names, const std::vector<std::string>& more) {
    for (const auto& name : more) {
        add_once(names, name);
    }
}

}  // namespace shmemtune::moves
