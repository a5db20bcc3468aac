#include "support/environment.h"

#include <unistd.h>

#include "support/text.h"

namespace shmemtune {
namespace {

void add_entry(Variables& variables, std::string_view entry) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) return;
    variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
}

}  // namespace

Variables process_environment() {
    Variables variables;
    for (char** entry = environ; *entry != nullptr; ++entry) add_entry(variables, *entry);
    return variables;
}

Variables parse_environment_block(std::string_view block) {
    Variables variables;
    for (const std::string_view entry : split(block, '\0')) add_entry(variables, entry);
    return variables;
}

std::string value_of(const Variables& variables, std::string_view name) {
    const auto found = variables.find(name);
    return found == variables.end() ? "" : found->second;
}

}  // namespace shmemtune
