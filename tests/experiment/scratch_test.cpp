#include "experiment/tma/scratch.h"

#include <gmock/gmock.h>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/error.h"
#include "support/shell.h"

namespace shmemtune::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Scratch : public testing::Test {
protected:
    [[nodiscard]] ProjectTree tree(const std::vector<std::string>& linked = {}) const {
        return {root, subject, linked, std::nullopt};
    }

    TempFolder folder;
    std::string root = folder.path() + "/app";
    std::string copy = folder.path() + "/copy";
    std::string subject = folder.write("app/src/kernel.cu", "original");
};

TEST_F(Scratch, NoWriteInTheCopyReachesTheUsersFiles) {
    folder.write("app/program", "mine");
    folder.write("elsewhere/program", "mine");
    folder.link("app/absolute", root + "/program");
    folder.link("app/alias.cu", "src/kernel.cu");
    folder.link("app/bin", "../elsewhere");
    folder.link("app/file", "../elsewhere/program");
    folder.link("app/dangling", folder.path() + "/elsewhere/new");
    folder.link("app/up", "..");
    fs::create_hard_link(root + "/program", root + "/hard");

    const ProjectTree surveyed = tree();
    EXPECT_EQ(surveyed.copy_to(copy, "patched"), copy);
    EXPECT_EQ(folder.read("copy/alias.cu"), "patched");
    EXPECT_EQ(folder.read("copy/bin/program"), "mine");
    run_shell("cd " + shell_quote(copy) +
              " && echo built | tee absolute bin/program file dangling hard");
    EXPECT_EQ(folder.read("copy/program"), "built\n");
    EXPECT_EQ(folder.read("app/program") + folder.read("elsewhere/program"), "minemine");
    EXPECT_EQ(folder.read("app/src/kernel.cu"), "original");
    EXPECT_FALSE(fs::exists(folder.path() + "/elsewhere/new"));
    EXPECT_THAT(surveyed.left_out(),
                testing::UnorderedElementsAre(HasSubstr("dangling"), HasSubstr("up (")));
}

TEST_F(Scratch, OnlyWhatDependsOnTheSubjectIsStale) {
    const auto now = fs::file_time_type::clock::now();
    fs::last_write_time(folder.write("app/other.cu", ""), now - std::chrono::hours(2));
    fs::last_write_time(folder.write("app/other.o", ""), now - std::chrono::hours(1));
    fs::last_write_time(folder.write("app/kernel.o", ""), now + std::chrono::hours(1));
    folder.write("app/build/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=" + root);
    tree().copy_to(copy, "patched");
    const auto time = [&](const char* name) { return fs::last_write_time(copy + "/" + name); };
    EXPECT_LT(time("other.cu"), time("other.o"));
    EXPECT_LT(time("kernel.o"), time("src/kernel.cu") - std::chrono::seconds(1));
    EXPECT_FALSE(fs::exists(copy + "/build"));
}

TEST_F(Scratch, ALargeFolderIsRefusedUntilItIsLinked) {
    fs::resize_file(folder.write("app/data/weights", ""), ProjectTree::most_bytes + 1);
    EXPECT_THAT([&] { (void)tree(); },
                ThrowsMessage<UserError>(HasSubstr("--link " + root + "/data`")));
    tree({root + "/data"}).copy_to(copy, "");
    EXPECT_TRUE(fs::is_symlink(copy + "/data"));
    EXPECT_THAT([&] { (void)tree({root + "/data", root + "/src"}); },
                ThrowsMessage<UserError>(HasSubstr("would not be copied")));
}

TEST_F(Scratch, CommandsMayNotReachIntoTheUsersFolder) {
    folder.write("app/nvshmem/include/nvshmem.h", "");
    folder.link("shortcut", root);
    const ProjectTree surveyed = tree({root + "/nvshmem"});
    for (const std::string& command : {"make -C " + root, "nvcc -I" + root + "/src a.cu",
                                       "cd '" + folder.path() + "/shortcut' && make"})
        EXPECT_THROW(surveyed.refuse_absolute_paths("--build", command), UserError) << command;
    EXPECT_NO_THROW(surveyed.refuse_absolute_paths(
        "--build", "/bin/cc -I" + root + "/nvshmem/include -L" + root + "-libs ./" + root));
    EXPECT_THAT([&] { ProjectTree(root + "/nvshmem", subject, {}, std::nullopt); },
                ThrowsMessage<UserError>(HasSubstr("--project")));
}

}  // namespace
}  // namespace shmemtune::test
