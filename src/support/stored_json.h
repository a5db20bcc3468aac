#pragma once

#include <concepts>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "support/names.h"

namespace shmemtune {

template <typename T, typename = void>
struct ExactSerializer : nlohmann::adl_serializer<T> {};

/// The library casts any number to any other, so a damaged status of 2^32 would read as success.
template <std::integral T>
    requires(!std::same_as<T, bool>)
struct ExactSerializer<T, void> : nlohmann::adl_serializer<T> {
    template <typename Json>
    static void from_json(const Json& json, T& value) {
        const auto take = [&](const auto* number) {
            if (number == nullptr || !std::in_range<T>(*number)) return false;
            value = static_cast<T>(*number);
            return true;
        };
        if (json.is_number_unsigned() ? take(json.template get_ptr<const std::uint64_t*>())
                                      : take(json.template get_ptr<const std::int64_t*>()))
            return;
        const std::string found = json.is_number() ? json.dump() : json.type_name();
        throw Json::type_error::create(302, "a whole number in range is needed, not " + found,
                                       nullptr);
    }
};

template <template <typename, typename, typename...> typename Object>
using ExactJson = nlohmann::basic_json<Object, std::vector, std::string, bool, std::int64_t,
                                       std::uint64_t, double, std::allocator, ExactSerializer>;

/// For what shmemtune stores, and reads again. Keys keep their order.
using StoredJson = ExactJson<nlohmann::ordered_map>;

/// A number from 0 to `most`, which its reader can then add and multiply.
template <std::integral T>
T count_in(const StoredJson& json, T most) {
    const T count = json.get<T>();
    if (std::cmp_less(count, 0) || count > most)
        throw StoredJson::out_of_range::create(406, json.dump() + " is out of range", nullptr);
    return count;
}

template <NamedEnum Enum>
Enum enum_in(const StoredJson& json) {
    const auto value = parse_name<Enum>(json.get<std::string>());
    if (!value) throw std::invalid_argument(json.dump() + " is not known");
    return *value;
}

}  // namespace shmemtune
