#include "views/menu.h"

#include "measure/catalogue/own_tests.h"
#include "measure/catalogue/perftests.h"

namespace shmemtune {

Document menu_document() {
    Document document;
    document.paragraph(
        "shmemtune finds the right settings for an NVSHMEM job. What do you want to do?");
    document.table(
        {{"To", "Run"},
         {{"measure a baseline first", "shmemtune bench sanity"},
          {"find out why a job fails or is slow", "shmemtune doctor [LOG...]"},
          {"get one report and one block of exports", "shmemtune advise [EVIDENCE...]"},
          {"choose the remote transport", "shmemtune transport [EVIDENCE...]"},
          {"map NICs to PEs", "shmemtune nics [EVIDENCE...]"},
          {"give each rank its own NICs at launch", "shmemtune exec -- PROGRAM..."},
          {"see how a kernel communicates, and lint it", "shmemtune analyze FILE.cu"},
          {"patch a kernel for TMA, and prove it", "shmemtune tma FILE.cu --kernel K"},
          {"see whether TMA pays on this GPU", "shmemtune bench tma"},
          {"see what changed between two results", "shmemtune compare A B"},
          {"find the kernels that matter, and moves", "shmemtune profile -- PROGRAM..."},
          {"test whether a change is worth keeping", "shmemtune experiment --a CMD --b CMD"},
          {"search a program's settings", "shmemtune tune --auto -- PROGRAM..."},
          {"find the fastest way to move a message", "shmemtune tune --workload put"},
          {"print a stored run again", "shmemtune report DIR"},
          {"see or save what is known of a node", "shmemtune probe [--save FILE]"}}});
    document.paragraph(
        "EVIDENCE is any files or folders that hold the output of `nvidia-smi topo -m`, "
        "`ibv_devinfo` and the like. With none, the machine that you are on is probed. `shmemtune "
        "COMMAND --help` lists the flags.");
    return document;
}

Document bench_menu_document() {
    Table table{{"Suite", "Measures"}};
    std::vector<std::string_view> tests;
    for (const Suite& suite : suites())
        table.rows.push_back({std::string(suite.name), std::string(suite.about)});
    table.rows.push_back({"all", "every suite above"});
    table.rows.push_back({"rails", "each GPU and NIC pair between two nodes, alone and together"});
    for (const OwnTest& test : own_tests()) tests.push_back(test.name);
    Document document;
    document.set_title("Benchmarks");
    document.paragraph(
        "Nothing was run. Name what to measure; `shmemtune bench sanity` is the usual start.");
    document.table(std::move(table));
    document.paragraph("Single tests: " + join(tests, ", ") + ".");
    document.paragraph(
        "NVIDIA's perftests and presets, where installed: " + join(perftest_names(), ", ") + ".");
    return document;
}

Json bench_menu_json() {
    Json json = json_document("bench");
    for (const Suite& suite : suites())
        json["suites"][std::string(suite.name)] = words(suite.tests);
    for (const OwnTest& test : own_tests()) json["tests"].push_back(test.name);
    json["perftests"] = perftest_names();
    json["findings"] = Json::array();
    return json;
}

}  // namespace shmemtune
