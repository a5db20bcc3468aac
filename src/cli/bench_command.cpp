#include <filesystem>

#include "cli/bench_collection.h"
#include "cli/package_output.h"
#include "measure/catalogue/own_tests.h"
#include "measure/catalogue/perftests.h"
#include "measure/collect/dry_run.h"
#include "measure/package/store.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/shell.h"
#include "views/menu.h"

namespace shmemtune {
namespace {

ExitStatus write_script(const BenchSetup& setup, const Console& console, const Output& output) {
    const Plan plan = make_plan(setup);
    const Package package{create_package_folder(setup.invocation.value("--out"), plan.created),
                          plan};
    save_plan(package);
    write_dry_run(package, console.self, setup.common().limit);
    const std::string folder = shell_quote(package.folder);
    output.print(
        [&] {
            Document document;
            document.paragraph(
                "Nothing was run. Copy this folder to the cluster, and have its script run on a "
                "GPU node or inside an allocation:");
            document.code("sh", {formatted("sh {}/run.sh", folder)});
            document.paragraph(
                formatted("The script ends by finishing the package. When the folder comes back, "
                          "`shmemtune report {0}` prints it, and `shmemtune bench --collect {0}` "
                          "finishes one that was cut short.",
                          folder));
            return document;
        },
        [&] {
            Json json = json_document("bench");
            json.update({{"package", package.folder},
                         {"script", package.folder + "/run.sh"},
                         {"findings", Json::array()}});
            return json;
        });
    return ExitStatus::answered;
}

ExitStatus run_bench(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    if (invocation.has("--resume")) return resume_package(invocation, console, output);
    if (const auto folder = invocation.value("--collect")) {
        if (!invocation.operands.empty())
            throw UserError("--collect runs nothing, so it takes no test");
        Package package = load_package(*folder);
        if (FileTree().exists(std::filesystem::absolute(package.folder + "/" + build_options_file)))
            package.plan.build["options"] = build_options_file;
        const Assessment assessment = assess(package);
        write_derived_files(package, assessment);
        return print_package("bench", package, assessment, output);
    }
    if (invocation.operands.empty()) {
        output.print(bench_menu_document, bench_menu_json);
        return ExitStatus::answered;
    }
    BenchSetup setup = set_up_bench(invocation, console);
    if (setup.common().launcher.dry_run) return write_script(setup, console, output);
    return collect_new_package(std::move(setup), console, output);
}

std::vector<std::string_view> test_choices() {
    std::vector<std::string_view> names = perftest_names();
    names.insert(names.end(), {"all", "rails"});
    for (const Suite& suite : suites()) names.push_back(suite.name);
    for (const OwnTest& test : own_tests()) names.push_back(test.name);
    return names;
}

}  // namespace

Command bench_command() {
    return {.name = "bench",
            .summary = "Collect a baseline package from real NVSHMEM",
            .notes =
                "With no TEST it lists them, and runs nothing. What follows -- goes to NVIDIA's "
                "perftests.\n"
                "Several --prefix, or several values of --env, are variants: their launches take "
                "turns in random order, for `shmemtune compare`.\n"
                "Exit status: 0 collected, 1 a run failed or did not end, 2 bad usage or a missing "
                "tool.",
            .groups = bench_options(),
            .run = run_bench,
            .after_dashes = "[-- PERFTEST_FLAG...]",
            .operands =
                with_choices({"[TEST...]", "", "Suites or tests, such as sanity"}, test_choices())};
}

}  // namespace shmemtune
