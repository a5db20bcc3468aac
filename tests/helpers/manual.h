#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The README, the manual and the skill, as far as the tests need to read Markdown.
namespace shmemtune::test::manual {

/// What stands under one heading.
struct Section {
    std::string anchor;
    std::vector<std::vector<std::string>>
        scripts;                     ///< Each `sh` block, with continued lines joined.
    std::vector<std::string> spans;  ///< The code within its prose.
    std::vector<std::string> links;
};

struct Page {
    std::string path;  ///< From the top of the checkout.
    std::vector<Section> sections;
};

const std::vector<Page>& pages();

/// The first group of each match.
std::vector<std::string> groups_in(std::string_view text, const std::string& pattern);

}  // namespace shmemtune::test::manual
