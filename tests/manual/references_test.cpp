#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "helpers/cli.h"
#include "helpers/manual.h"
#include "support/text.h"

namespace shmemtune::test::manual {
namespace {

std::set<std::string> all_anchors() {
    std::set<std::string> targets;
    for (const Page& page : pages()) {
        for (const Section& section : page.sections)
            targets.insert(page.path + "#" + section.anchor);
    }
    return targets;
}

/// From the top of the checkout.
std::string target_of(const Page& page, const std::string& link) {
    if (link.starts_with('#')) return page.path + link;
    return (std::filesystem::path(page.path).parent_path() / link).lexically_normal();
}

std::vector<std::string> command_names() {
    return groups_in(Cli().run("--help").out, R"((?m)^  ([a-z]+)  )");
}

TEST(Manual, LinksAndAnchorsResolve) {
    const std::set<std::string> anchors = all_anchors();
    for (const Page& page : pages()) {
        for (const Section& section : page.sections) {
            for (const std::string& link : section.links) {
                if (link.starts_with("https://")) continue;
                const std::string target = target_of(page, link);
                EXPECT_TRUE(anchors.contains(target) ||
                            std::filesystem::exists(SOURCE_DIR "/" + target))
                    << page.path << " links to " << link;
            }
        }
    }
}

TEST(Manual, TheReadmeLinksToEveryPage) {
    ASSERT_GT(pages().size(), 1);
    std::vector<std::string> links{"README.md"};
    for (const Section& section : pages().front().sections)
        links.insert(links.end(), section.links.begin(), section.links.end());
    for (const Page& page : pages()) EXPECT_TRUE(includes(links, page.path)) << page.path;
}

/// Prose names commands in part, as in `bench --resume DIR`, so these cannot be run.
TEST(Manual, CommandsInProseHaveTheFlagsThatTheyAreShownWith) {
    std::map<std::string, std::vector<std::string>> flags;
    for (const std::string& name : command_names())
        flags[name] = groups_in(Cli().run(name + " --help").out, "(--[a-z-]+)");
    ASSERT_TRUE(flags.contains("advise"));
    for (const Page& page : pages()) {
        for (const Section& section : page.sections) {
            for (const std::string& span : section.spans) {
                const auto name = groups_in(span, "^(?:shmemtune )?([a-z]+)(?: |$)");
                if (name.empty() || span == "shmemtune") continue;
                if (!flags.contains(name[0])) {
                    EXPECT_FALSE(span.starts_with("shmemtune ")) << page.path << ": " << span;
                    continue;
                }
                const std::string own_part = span.substr(0, span.find(" -- "));
                for (const std::string& flag : groups_in(own_part, " (--[a-z-]+)"))
                    EXPECT_TRUE(includes(flags[name[0]], flag)) << page.path << ": " << span;
            }
        }
    }
}

TEST(Manual, TheMenuOffersEveryCommandThatTheReadmeShows) {
    const std::string menu = Cli().run("").out;
    for (const Section& section : pages().front().sections) {
        for (const auto& script : section.scripts) {
            for (const std::string& shown : groups_in(join(script, "\n"), "(shmemtune [a-z]+)"))
                EXPECT_THAT(menu, testing::HasSubstr(shown));
        }
    }
}

}  // namespace
}  // namespace shmemtune::test::manual
