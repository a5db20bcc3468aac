#include <gmock/gmock.h>

#include <filesystem>

#include "fuzz/harness.h"
#include "support/file_tree.h"

namespace shmemtune::fuzz {
namespace {

/// The repository's file, as one of an input's files.
std::string seed_file(const std::string& path) {
    return "@@file " + std::string(base_name(path)) + "\n" +
           FileTree().read(SOURCE_DIR "/" + path).value();
}

std::string seed_folder(const std::string& path) {
    const std::filesystem::path folder = SOURCE_DIR "/" + path;
    std::string files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (const auto text = FileTree().read(entry.path()))
            files += "@@file " + entry.path().lexically_relative(folder).string() + "\n" + *text;
    }
    return files;
}

// A command that is refused whatever its input would leave the fuzzer nothing to find.
TEST(FuzzHarness, GetsAnAnswerFromEachCommand) {
    const std::string node = seed_file("examples/eight-gpu-node/topo.txt") +
                             seed_file("examples/eight-gpu-node/ports.txt");
    const std::string output = seed_file("tests/fixtures/package-1-own/same-node/02-put_bw.stdout");
    const std::string kernel = seed_file("examples/dispatch.cu");
    const std::string package = seed_folder("tests/fixtures/package-2-releases");
    const std::map<std::string, std::vector<std::string>> seeds{
        {"evidence", {node, node + seed_file("examples/small-messages.toml")}},
        {"results", {output, "size,old (us),new (us)\n4K,2,1\n1M,9,8\n"}},
        {"profiles",
         {seed_file("tests/fixtures/ncu-2025.3/records.raw.csv"),
          seed_folder("tests/fixtures/nsys-2025.3")}},
        {"stored",
         {seed_file("tests/fixtures/run-1/run.jsonl"),
          seed_file("examples/tma/registration_lookup.toml"), package,
          seed_folder("tests/fixtures/profile-1")}},
        {"source", {kernel, kernel + R"(@@file commands.json
            [{"directory": ".", "file": "dispatch.cu", "command": "nvcc -DA"}])"}}};
    for (const auto& [family, commands] : families()) {
        for (std::size_t i = 0; i < commands.size(); ++i) {
            const std::string choices(2, static_cast<char>('a' + i));
            const auto is_answered = [&, &name = family](const std::string& seed) {
                return run_input(name, choices + seed) != ExitStatus::unusable;
            };
            EXPECT_TRUE(std::ranges::any_of(seeds.at(family), is_answered)) << commands[i];
        }
    }
}

}  // namespace
}  // namespace shmemtune::fuzz
