#include <gmock/gmock.h>

#include "cli/flag_values.h"
#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/error.h"

/// What several commands take, they read and refuse alike.
namespace shmemtune::test {
namespace {

TEST(SameWords, AMissingFile) {
    for (const std::string command : {"doctor", "analyze", "tma", "report", "compare", "profile",
                                      "experiment", "experiment --init --from"}) {
        EXPECT_EQ(Cli().run(command + " no-such-file").err,
                  "shmemtune: no-such-file: cannot be opened: No such file or directory\n")
            << command;
    }
}

TEST(SameWords, AFolderWhereAFileBelongs) {
    const TempFolder folder;
    for (const std::string command : {"analyze ", "tma ", "experiment "}) {
        EXPECT_EQ(Cli().run(command + folder.path()).err,
                  "shmemtune: " + folder.path() + ": is a folder; name a file in it\n")
            << command;
    }
}

TEST(SameWords, ATimeoutMayHaveUnits) {
    const auto seconds = [](const std::string& text) {
        return seconds_flag({.values = {{"--timeout", {text}}}}, "--timeout", 3600);
    };
    EXPECT_EQ(seconds("90"), 90);
    EXPECT_EQ(seconds("1m30s"), 90);
    EXPECT_EQ(seconds("01:00:00"), 3600);
    for (const char* text : {"", "0", "2h", "5ms", "-5", "nans"})
        EXPECT_THROW(seconds(text), UserError) << text;
    for (const std::string command :
         {"probe", "bench sanity --dry-run", "experiment --a true --b true"}) {
        EXPECT_THAT(Cli().run(command + " --timeout soon").err,
                    testing::EndsWith(" seconds, written as 90, 90s or 5m, not 'soon'\n"))
            << command;
    }
}

TEST(SameWords, OneCharacterIsNoTypoOfAName) {
    EXPECT_EQ(did_you_mean("3", {"0", "1"}), "");
    EXPECT_EQ(did_you_mean("ux", {"ucx", "ibrc"}), " (did you mean ucx?)");
}

}  // namespace
}  // namespace shmemtune::test
