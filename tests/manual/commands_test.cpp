#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <span>

#include "helpers/cli.h"
#include "helpers/manual.h"
#include "helpers/temp_folder.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/shell.h"
#include "support/text.h"

// Runs what the pages show in the real executable. stage.sh makes the files that they name, and
// stand_in.sh plays the GPU's tools, the launchers and the user's programs.
namespace shmemtune::test::manual {
namespace {

/// Only shmemtune's part of a line is run, up to a pipe, a redirection or a comment.
std::vector<std::string> arguments_in(const std::string& line) {
    const std::string own = line.substr(0, line.find(" # "));
    return groups_in(own + " ",
                     R"((?:^|[ (])(?:(?:build/)?shmemtune|scripts/run))"
                     R"(( [a-z-](?:'[^']*'|"[^"]*"|[^'"|&;<>()])*?)(?: 2?[|&<>]|[;)]| $))");
}

/// A command in prose is whole if it has more than its name, and no PLACEHOLDER.
bool is_whole_command(const std::string& span) {
    return span.starts_with("shmemtune ") && words(span).size() > 2 &&
           groups_in(span, R"(\b([A-Z]+)\b)").empty();
}

/// These would reach for the machines that the example names.
bool names_other_machines(const std::string& arguments) {
    return contains(arguments, "--master") || contains(arguments, "--hosts");
}

struct Shown {
    const Page* page;
    const Section* section;
    std::string arguments;
    Reply reply{-1};
};

class Stage {
public:
    Stage() {
        const CommandResult made =
            run_shell(opening("stage") + "\"$SOURCE_DIR/tests/manual/stage.sh\"", environment());
        if (made.status != 0) throw std::runtime_error(made.output);
    }

    static Variables environment() {
        return {{"PATH", parent_folder(SHMEMTUNE_PATH) + ":/usr/bin:/bin"},
                {"SOURCE_DIR", SOURCE_DIR}};
    }

    /// The start of a script that runs in a copy of the stage, which is also its HOME.
    [[nodiscard]] std::string opening(const std::string& name) const {
        return formatted(
            "cd {0} && mkdir -p stage && {{ [ {1} = stage ] || cp -a stage {1}; }} && cd {1} || "
            "exit\n"
            "export HOME=$PWD TMPDIR={0} PATH=$PWD/bin:$PATH NVSHMEM_PREFIX=$PWD/nvshmem-3.9.1\n",
            shell_quote(folder.path()), name);
    }

    TempFolder folder;
};

/// What the rest of the line would give shmemtune: a rank, an allocation, or some input.
std::string step_for(const std::string& line, std::string arguments, std::size_t number) {
    if (names_other_machines(arguments)) arguments += " --dry-run";
    // The stand-ins are so quick that ten minutes would hold thousands of launches.
    if (arguments.starts_with(" tune") && contains(arguments, " --time "))
        arguments.insert(arguments.find(" --time "), " --budget 30");
    std::string variables = arguments.starts_with(" exec") ? "LOCAL_RANK=0" : "";
    if (contains(line, "srun") || contains(line, "--nodes 2") || contains(line, " rails"))
        variables +=
            " SLURM_JOB_ID=1 SLURM_JOB_NUM_NODES=2 SLURM_JOB_NODELIST=n1,n2 SLURMD_NODENAME=n1";
    const char* piped = arguments.starts_with(" report") ? "put_bw.txt" : "slurm-1234.out";
    return formatted(R"({0} shmemtune{1} <{2} >"{3}.out" 2>"{3}.err"; echo $? >"{3}.status"{4})",
                     variables, arguments, contains(line, "| shmemtune") ? piped : "/dev/null",
                     formatted("$TMPDIR/{}", number), "\n");
}

/// A page's commands run in order in one folder, so that each can use what an earlier one wrote.
std::string script_of(const Page& page, std::vector<Shown>& shown) {
    std::string script;
    for (const Section& section : page.sections) {
        auto blocks = section.scripts;
        for (const std::string& span : section.spans) {
            if (is_whole_command(span)) blocks.push_back({span});
        }
        for (const auto& block : blocks) {
            script += "cd\n";
            for (const std::string& line : block) {
                if (line.starts_with("cd ")) script += formatted("cd {}\n", words(line).at(1));
                for (const std::string& arguments : arguments_in(line)) {
                    script += step_for(line, arguments, shown.size());
                    shown.push_back({&page, &section, arguments});
                }
            }
        }
    }
    return script;
}

std::vector<Shown> run_all_pages() {
    const Stage stage;
    std::vector<Shown> shown;
    std::vector<CommandLine> scripts;
    for (const Page& page : pages()) {
        // Its own script runs it, in a test below.
        if (page.path == "docs/walkthrough.md") continue;
        if (const std::string script = script_of(page, shown); contains(script, "shmemtune"))
            scripts.push_back(
                {"sh", "-c", stage.opening(formatted("page-{}", scripts.size())) + script});
    }
    SystemCommandRunner(Stage::environment()).run_all(scripts, std::chrono::minutes(5));
    for (std::size_t i = 0; i < shown.size(); ++i) {
        const auto text = [&](const char* kind) {
            return stage.folder.read(formatted("{}.{}", i, kind));
        };
        shown[i].reply = {parse_count(trim(text("status"))).value_or(-1), text("out"), text("err")};
    }
    return shown;
}

const std::vector<Shown>& shown_commands() {
    static const std::vector<Shown> all = run_all_pages();
    return all;
}

/// `keys` are the parts of a path such as `.findings[].id`.
bool has_path(const nlohmann::json& value, std::span<const std::string_view> keys) {
    if (keys.empty()) return true;
    const std::string key(trim(keys.front(), "[]"));
    if (!value.is_object() || !value.contains(key)) return false;
    if (!keys.front().ends_with("[]")) return has_path(value[key], keys.subspan(1));
    return value[key].is_array() && std::ranges::any_of(value[key], [&](const auto& item) {
               return has_path(item, keys.subspan(1));
           });
}

TEST(Manual, OnlyShmemtunesPartOfALineIsTaken) {
    using testing::ElementsAre;
    EXPECT_THAT(
        arguments_in("shmemtune probe --save a && lspci | shmemtune doctor a -  # shmemtune x"),
        ElementsAre(" probe --save a", " doctor a - "));
    EXPECT_THAT(arguments_in("srun shmemtune tune --metric '(a|b)' -- ./app 2>&1 | less"),
                ElementsAre(" tune --metric '(a|b)' -- ./app"));
    EXPECT_THAT(arguments_in("source <(shmemtune completion bash)"),
                ElementsAre(" completion bash"));
    EXPECT_THAT(arguments_in("pip install shmemtune-0.1.0.whl"), ElementsAre());
}

TEST(Manual, EveryCommandThatIsShownGivesAResult) {
    ASSERT_GT(shown_commands().size(), 100);
    for (const auto& [page, section, arguments, reply] : shown_commands()) {
        SCOPED_TRACE(formatted("{}: shmemtune{}\n{}", page->path, arguments, reply.err));
        if (contains(arguments, "--master")) {
            // A pair has no dry run, and says so once it has accepted its flags.
            EXPECT_THAT(reply.err, testing::HasSubstr("--dry-run cannot serve a pair"));
        } else if (contains(arguments, "--bisect")) {
            // Its status for an answer that is inconclusive is also that for wrong usage.
            EXPECT_THAT(reply.out, testing::ContainsRegex("Good|Bad|Skip"));
        } else {
            EXPECT_THAT(reply.status, testing::AnyOf(0, 1, 3));
        }
    }
}

TEST(Manual, TheKeysThatTheSkillNamesAreInTheResultsOfItsCommands) {
    const Page& skill = pages().back();
    ASSERT_EQ(skill.path, "skills/shmemtune/SKILL.md");
    int checked = 0;
    for (const Section& section : skill.sections) {
        std::vector<nlohmann::json> results;
        for (const Shown& shown : shown_commands()) {
            const bool counts =
                section.scripts.empty() ? shown.page == &skill : shown.section == &section;
            if (counts && contains(shown.arguments, "--format json"))
                results.push_back(shown.reply.json());
        }
        for (const std::string& span : section.spans) {
            if (!span.starts_with('.')) continue;
            const auto keys = words(span, ".");
            EXPECT_TRUE(std::ranges::any_of(
                results, [&](const auto& result) { return has_path(result, keys); }))
                << span << " under " << section.anchor;
            ++checked;
        }
    }
    EXPECT_GT(checked, 50);
}

TEST(Manual, TheWalkThroughEndsWellAndWritesItsPages) {
    const Stage stage;
    const CommandResult result = run_shell(
        stage.opening("walk") + "\"$SOURCE_DIR/scripts/check-walkthrough\" out && ls out/*.html",
        Stage::environment());
    EXPECT_EQ(result.status, 0) << result.output;
    EXPECT_THAT(groups_in(result.output, R"(out/(\w+)\.html)"),
                testing::ElementsAre("advise", "analyze", "bench", "tma", "tune"));
}

}  // namespace
}  // namespace shmemtune::test::manual
