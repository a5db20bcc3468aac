#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "model/fact.h"
#include "model/finding.h"
#include "model/settings.h"
#include "support/names.h"

/// The JSON forms that several commands share.
namespace shmemtune {

using Json = nlohmann::ordered_json;

/// Null for none, and an enum by its name.
template <typename T>
Json json_of(const std::optional<T>& value) {
    if (!value) return nullptr;
    if constexpr (NamedEnum<T>) {
        return name_of(*value);
    } else if constexpr (requires { value->text(); }) {
        return value->text();
    } else {
        return *value;
    }
}

template <typename T>
Json json_of(const Fact<T>& fact) {
    return json_of(fact.get());
}

Json json_of(const Citations& citations);
Json json_of(const Findings& findings);
Json json_of(const Assignments& assignments);
Json json_of(const std::vector<ConfigEdit>& edits);
Json json_of(const std::vector<MissingFact>& missing);

/// An array, also where there is no item.
template <typename Items, typename Convert>
Json json_list(const Items& items, const Convert& convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(convert(item));
    return list;
}

/// Adds `fix`, which says it all, and its parts: `commands`, `needs` and `suspects`.
void put_fix(Json& json, const Finding& finding);

/// An object that holds only its `schema`.
Json json_document(std::string_view command);

/// Text that is not UTF-8 is replaced, not refused.
std::string print_json(const Json& json);

}  // namespace shmemtune
