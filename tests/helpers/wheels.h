#pragma once

#include <filesystem>
#include <string>

#include "support/environment.h"

namespace shmemtune::test {

/// The folder that `scripts/test` installed this release's wheel into. Empty if it did not.
inline std::string wheel_site(const std::string& version) {
    const std::string wheels = value_of(process_environment(), "SHMEMTUNE_WHEELS");
    const std::string site = wheels + "/" + version + "/site-packages";
    return !wheels.empty() && std::filesystem::exists(site) ? site : "";
}

}  // namespace shmemtune::test
