#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>
#include <sstream>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/line_reader.h"
#include "support/output_file.h"
#include "support/phrases.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string text_of(const std::string& bytes) {
    std::istringstream input(bytes);
    return read_text(input, "in");
}

TEST(Shell, AQuotedWordComesBackAsItWas) {
    for (const std::string text : {"", "a b", "it's", "$HOME `id` $(id)", "\"\\", "*", "~",
                                   "a;b&c|d", "#x", "^mlx5_0", "a\nb", "{a,b}", "\xc3\xa9"}) {
        EXPECT_EQ(run_shell(shell_command({"printf", "<%s>", text})).output, "<" + text + ">");
        const auto read_back = shell_words(shell_quote(text));
        ASSERT_EQ(read_back.size(), 1) << text;
        EXPECT_EQ(read_back[0].text, text);
        EXPECT_FALSE(read_back[0].expands) << text;
    }
    EXPECT_EQ(shell_quote("mlx5_0:1:2,mlx5_1"), "mlx5_0:1:2,mlx5_1");
}

TEST(Shell, SplitsALineAndMarksWhatWouldExpand) {
    std::vector<std::string> found;
    for (const ShellWord& word : shell_words(R"(a\ b;c="$d e" f=$(g h) $'i j' k#l # m)"))
        found.push_back(word.text + (word.expands ? "?" : ""));
    EXPECT_THAT(found, ElementsAre("a b", ";", "c=$d e?", "f=$(g h)?", "i j", "k#l"));
}

TEST(LineReader, TakesEachLineEndAndEncoding) {
    EXPECT_EQ(text_of("\xef\xbb\xbfx\r\ny\rz\n\nw"), "x\ny\nz\n\nw\n");
    EXPECT_EQ(text_of("\xff\xfex\0\xe9\0\r\0\n\0\xac\x20"s), "x\xc3\xa9\n\xe2\x82\xac\n");
    EXPECT_EQ(text_of("\xfe\xff\0x\0\n"s), "x\n");
    const std::string fills_a_chunk(16383, 'x');
    EXPECT_EQ(text_of(fills_a_chunk + "\r\ny"), fills_a_chunk + "\ny\n");
}

TEST(LineReader, StopsAtItsLimits) {
    EXPECT_EQ(text_of(std::string(max_line_bytes, 'x')).size(), max_line_bytes + 1);
    EXPECT_THAT([] { text_of("\n" + std::string(max_line_bytes + 1, 'x')); },
                ThrowsMessage<InputError>(HasSubstr("in:2: the line is over the limit of 1 MiB")));
    const std::string large = join(std::vector(65, std::string(max_line_bytes, 'x')), "\n");
    EXPECT_THAT([&] { text_of(large); }, ThrowsMessage<InputError>(HasSubstr("limit of 64 MiB")));
}

TEST(Text, ReadsOnlyWholeNumbers) {
    EXPECT_EQ(parse_count("42"), 42);
    for (const auto* text : {"", "-1", "+1", "1 ", "1.0", "99999999999"})
        EXPECT_EQ(parse_count(text), std::nullopt) << text;
}

TEST(Text, SortsNumbersByValue) {
    std::vector<std::string> names{"mlx5_10", "mlx5_bond_0", "mlx5_2", "mlx5_02", "mlx5"};
    std::ranges::sort(names, natural_less);
    EXPECT_THAT(names, ElementsAre("mlx5", "mlx5_02", "mlx5_2", "mlx5_10", "mlx5_bond_0"));
}

TEST(Phrases, ReadAsEnglish) {
    EXPECT_EQ(count_of(1, "port") + ", " + count_of(0, "port"), "1 port, 0 ports");
    EXPECT_EQ(list_of({"a", "b", "c"}, "or"), "a, b or c");
    EXPECT_THAT(list_of(std::vector(30, "a"s)), testing::EndsWith("a and 20 more"));
    EXPECT_EQ(number_ranges({0, 1, 2, 6, 4, 5}), "0-2,6,4-5");
    EXPECT_EQ(sentence("run it"), "Run it.");
    EXPECT_EQ(sentence("mlx5_0 is down."), "mlx5_0 is down.");
}

TEST(FileTree, LinksNeverLeadOutOfTheCopy) {
    const TempFolder folder;
    const std::string outside = folder.write("outside", "no");
    folder.write("copy/outside", "yes");
    folder.link("copy/up", "../../outside");
    folder.link("copy/absolute", outside);
    folder.link("copy/loop", "loop");
    const FileTree tree(folder.path() + "/copy/");
    EXPECT_EQ(tree.read("/up"), "yes");
    EXPECT_EQ(tree.read("/absolute"), std::nullopt);
    EXPECT_THAT(tree.glob("/*"), ElementsAre("/outside", "/up"));
}

TEST(FileTree, NeverWaitsOnAPipeAndFindsAMarkerAcrossReads) {
    const TempFolder folder;
    ASSERT_EQ(mkfifo((folder.path() + "/pipe").c_str(), 0600), 0);
    folder.write("large", std::string((1 << 20) - 2, 'x') + "mark 1 mark");
    const FileTree tree(folder.path());
    EXPECT_EQ(tree.read("/pipe"), std::nullopt);
    EXPECT_THAT(tree.find_in_file("/large", "mark", 6), ElementsAre("mark 1", "mark"));
}

TEST(OutputFile, ReplacesALinksTargetAndKeepsItsMode) {
    const TempFolder folder;
    const std::string target = folder.write_script("target", "old");
    write_file(folder.link("link", target), "new");
    EXPECT_EQ(folder.read("target"), "new");
    EXPECT_EQ(std::filesystem::status(target).permissions(), std::filesystem::perms::owner_all);
    EXPECT_THAT(FileTree(folder.path()).list("/"), ElementsAre("link", "target"));
}

TEST(Process, ReportsHowEachCommandEnded) {
    const TempFolder folder;
    SystemCommandRunner runner(Variables{{"PATH", "/usr/bin:/bin"}});
    const auto results = runner.run_all({{"sh", "-c", "cat; echo a; echo b >&2; exit 3"},
                                         {"no-such-program"},
                                         {folder.write("text", "")},
                                         {"sh", "-c", "kill -KILL $$"},
                                         {"sh", "-c", "sleep 60 & echo left behind"}},
                                        std::chrono::seconds(30));
    std::vector<int> statuses;
    for (const CommandResult& result : results) statuses.push_back(result.status);
    EXPECT_THAT(statuses,
                ElementsAre(3, CommandResult::not_found, CommandResult::not_runnable, 137, 0));
    EXPECT_EQ(results[0].output, "a\nb\n");
}

TEST(Process, StopsACommandThatNeverEndsAndBoundsItsOutput) {
    SystemCommandRunner runner(Variables{{"PATH", "/usr/bin:/bin"}});
    const CommandResult result = runner.run_all({{"yes"}}, std::chrono::milliseconds(200)).front();
    EXPECT_EQ(result.status, CommandResult::timed_out);
    EXPECT_LT(result.output.size(), std::size_t{9} << 20);
}

}  // namespace
}  // namespace shmemtune::test
