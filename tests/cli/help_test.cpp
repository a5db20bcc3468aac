#include <gmock/gmock.h>

#include "cli/help/manual_page.h"
#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/temp_folder.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::vector<Option> flags_of(const Command& command) {
    std::vector<Option> options;
    for (const OptionGroup& group : command.groups)
        options.insert(options.end(), group.options.begin(), group.options.end());
    return options;
}

TEST(Help, NamesEveryFlagAndFitsThePage) {
    std::string all = Cli().run("--help").out;
    EXPECT_THAT(all, Not(HasSubstr("rank-report")));
    for (const Command& command : listed_commands()) {
        const std::string help = Cli().run(command.name + " --help").out;
        for (const Option& option : flags_of(command))
            EXPECT_THAT(help, HasSubstr(" " + option.long_flag()));
        EXPECT_EQ(Cli().run("help " + command.name).out, help);
        all += help;
    }
    for (const auto line : split(all, '\n')) EXPECT_LE(line.size(), 100) << line;
}

TEST(Help, ShowsWhatFollowsTheDashesAndTheChoices) {
    EXPECT_THAT(Cli().run("exec -h").out,
                HasSubstr("exec [FLAG...] [EVIDENCE...] -- PROGRAM...\n"));
    EXPECT_THAT(Cli().run("tma -h").out, HasSubstr("tma [FLAG...] FILE [-- COMPILER_FLAG...]\n"));
    EXPECT_THAT(Cli().run("nics -h").prose(), HasSubstr("(infiniband, roce, efa, slingshot)"));
}

TEST(Help, OffersTheChoicesThatTheCommandTakes) {
    const std::vector<std::pair<Command, std::string>> cases{
        {advise_command(), " -"},
        {profile_command(), " --dry-run -- app"},
        {tma_command(),
         " " + shell_quote(SOURCE_DIR "/examples/dispatch.cu") + " --kernel dispatch --patch"}};
    int compared = 0;
    for (const auto& [command, rest] : cases) {
        for (const Option& option : flags_of(command)) {
            if (option.choices.empty()) continue;
            const std::string line = command.name + " " + option.long_flag() + " other" + rest;
            const Reply reply = Cli().run(line, infiniband_node({"04", "40"}));
            EXPECT_EQ(reply.status, 2) << line;
            const auto taken = text_after(reply.err, "; it takes ");
            if (!taken) continue;  // The flag goes only with another.
            EXPECT_EQ(trim(*taken), join(option.choices, ", ")) << line;
            ++compared;
        }
    }
    EXPECT_GE(compared, 18);
}

std::string rendered(const std::string& page) {
    const TempFolder folder;
    const std::string path = shell_quote(folder.write("shmemtune.1", page));
    const CommandResult result =
        run_shell("mandoc -T lint -W warning " + path + " && mandoc -T utf8 -O width=200 " + path +
                  " | sed 's/.\b//g'");
    EXPECT_EQ(result.status, 0) << result.output;
    return result.output;
}

TEST(ManualPage, PassesTheLintAndNamesEveryCommandAndFlag) {
    Cli cli{.environment = {{"SOURCE_DATE_EPOCH", "1000000000"}}};
    const std::string text = rendered(cli.run("manual").out);
    EXPECT_THAT(text, HasSubstr("2001-09-09"));
    for (const Command& command : listed_commands()) {
        EXPECT_THAT(text, HasSubstr("shmemtune " + command.name));
        for (const Option& option : flags_of(command))
            EXPECT_THAT(text, HasSubstr(option.long_flag()));
    }
}

TEST(ManualPage, ShowsTheCharactersOfRoffAsText) {
    const std::string help = R"(.args, 'a' "b" \, ^c ~d)";
    EXPECT_THAT(
        rendered(manual_page({{"x", "Do", "", {{"Flags", {{"--y", "", help}}}}}}, "2001-09-09")),
        HasSubstr(help));
}

/// Types each line into a real shell on a terminal, and expects the arguments that result.
void expect_completions(const std::string& shell, const std::string& start,
                        const std::string& setup) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"adv\t", "advise"},
        {"--v\t", "--version"},
        {"advise --nvshmem-v\t", "advise|--nvshmem-version"},
        {"analyze --format s\t", "analyze|--format|sarif"},
        {"advise --format s\t", "advise|--format|s"},
        {"advise --fabric=ro\t", "advise|--fabric=roce"},
        {"advise --avoid ucx,li\t", "advise|--avoid|ucx,libfabric"},
        {"advise --on-target my\t", "advise|--on-target|my log.txt"},
        {"advise -o my\t", "advise|-o|my log.txt"},
        {"advise --pes my\t", "advise|--pes|my"},
        {"advise --root no\ta", "advise|--root|nodes/a"},
        {"bench sanit\t", "bench|sanity"},
        {"exec --quiet -- train_\t", "exec|--quiet|--|train_model"},
        {"exec -- ./bin/tr\t", "exec|--|./bin/train_model"},
        {"tune -- train_model my\t", "tune|--|train_model|my log.txt"},
        {"tune -- train_model --form\t", "tune|--|train_model|--form"},
        {"analyze k.cu -- train_\t", "analyze|k.cu|--|train_"}};
    const TempFolder folder;
    folder.write("my log.txt", "");
    folder.write("notes.txt", "");
    folder.write("nodes/a", "");
    folder.write_script("bin/train_model", "");
    folder.write_script("bin/shmemtune", "IFS='|'; echo \"$*\" >>typed\n");
    folder.write("functions/_shmemtune", Cli().run("completion " + shell).out);
    std::string keys = setup + "\n";
    std::string expected;
    for (const auto& [typed, arguments] : cases) {
        keys += "shmemtune " + typed + "\n";
        expected += arguments + "\n";
    }
    folder.write("keys", keys + "exit\n");
    const CommandResult screen = run_shell("cd " + shell_quote(folder.path()) +
                                               " && HOME=$PWD PATH=$PWD/bin:$PATH script -qc '" +
                                               start + "' /dev/null <keys",
                                           {{"TERM", "xterm"}});
    EXPECT_EQ(folder.read("typed"), expected) << screen.output;
}

TEST(Completion, WorksInBash) {
    expect_completions("bash", "bash --norc", "source functions/_shmemtune");
}

TEST(Completion, WorksWithTheBashCompletionPackage) {
    expect_completions("bash", "bash --norc",
                       "source /usr/share/bash-completion/bash_completion && "
                       "source functions/_shmemtune");
}

TEST(Completion, WorksInZshFromItsPathOrSourced) {
    const std::string init = "autoload compinit; compinit -u; ";
    expect_completions("zsh", "zsh -f", "fpath+=($PWD/functions); " + init);
    expect_completions("zsh", "zsh -f", init + "source functions/_shmemtune");
}

TEST(Completion, NamesItsShells) {
    EXPECT_THAT(Cli().run("completion fish").err, HasSubstr("it takes bash, zsh"));
    EXPECT_EQ(Cli().run("completion").status, 2);
}

}  // namespace
}  // namespace shmemtune::test
