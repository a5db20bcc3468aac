#include "advice/tma/instance.h"

#include "support/add_once.h"
#include "support/format.h"

namespace shmemtune::tma {
namespace {

std::vector<std::string> template_arguments(std::string_view full_name) {
    const std::size_t opening = full_name.find('<');
    if (opening == std::string_view::npos) return {};
    return list_items(full_name.substr(opening + 1, full_name.size() - opening - 2));
}

/// Empty for a type.
std::string test_for(const std::string& parameter, const std::string& value) {
    if (value == "true" || value == "false") return (value == "true" ? "" : "!") + parameter;
    return is_digit(value[0]) ? formatted("{} == {}", parameter, value) : "";
}

}  // namespace

std::optional<LoneInstance> lone_instance(const KernelLayout& layout, std::string_view full_name) {
    const std::vector<std::string> own = template_arguments(full_name);
    if (own.size() != layout.template_parameters.size()) return std::nullopt;
    std::vector<std::string> tests;
    for (const Kernel& other : layout.instances) {
        if (other.full_name == full_name) continue;
        const std::vector<std::string> theirs = template_arguments(other.full_name);
        std::string test;
        for (std::size_t i = 0; i < own.size() && theirs.size() == own.size() && test.empty();
             ++i) {
            if (own[i] != theirs[i]) test = test_for(layout.template_parameters[i], own[i]);
        }
        if (test.empty()) return std::nullopt;
        add_once(tests, std::move(test));
    }
    LoneInstance lone{layout, join(tests, " && ")};
    std::erase_if(lone.layout.instances,
                  [&](const Kernel& one) { return one.full_name != full_name; });
    const auto is_own = [&](const std::string& name) { return name == full_name; };
    std::erase_if(lone.layout.uses, [&](const KernelUse& use) {
        return !use.instances.empty() && std::ranges::none_of(use.instances, is_own);
    });
    const bool has_own_launches = std::ranges::all_of(lone.layout.uses, [&](const KernelUse& use) {
        return !use.instances.empty() && std::ranges::all_of(use.instances, is_own);
    });
    return has_own_launches && !tests.empty() ? std::optional(std::move(lone)) : std::nullopt;
}

std::vector<std::string> list_items(std::string_view list) {
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char c : list) {
        depth += contains("<([{", {&c, 1}) ? 1 : contains(">)]}", {&c, 1}) ? -1 : 0;
        if (c == ',' && depth == 0) {
            items.emplace_back();
        } else {
            items.back().push_back(c);
        }
    }
    for (std::string& item : items) item = trim(item);
    return items;
}

}  // namespace shmemtune::tma
