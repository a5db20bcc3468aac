#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <set>

#include "nvshmem/faults/fault.h"
#include "support/file_tree.h"
#include "support/text.h"

/// Rules of docs/architecture.md that the compiler does not hold us to.
namespace shmemtune::test {
namespace {

/// The text of each file, by its path under src/. The prelude is input for the CUDA reader.
const std::map<std::string, std::string>& product_sources() {
    static const auto sources = [] {
        const std::filesystem::path root = SOURCE_DIR "/src";
        std::map<std::string, std::string> texts;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
            const std::string name = entry.path().lexically_relative(root);
            if (entry.is_regular_file() && !name.starts_with("source/prelude/"))
                texts[name] = FileTree().read(entry.path()).value();
        }
        return texts;
    }();
    return sources;
}

/// The strings in quotes that follow `lead`.
std::vector<std::string> quoted_after(const std::string& text, std::string lead) {
    lead += '"';
    std::vector<std::string> strings;
    for (auto at = text.find(lead); at != std::string::npos; at = text.find(lead, at)) {
        at += lead.size();
        strings.push_back(text.substr(at, text.find('"', at) - at));
    }
    return strings;
}

std::string top_folder(const std::string& path) {
    return path.substr(0, path.find('/'));
}

TEST(SourceTree, AFolderIncludesOnlyThoseOnLowerRows) {
    const std::map<std::string, int> rows{{"cli", 7},    {"views", 6},   {"experiment", 5},
                                          {"advice", 4}, {"measure", 4}, {"evidence", 3},
                                          {"source", 3}, {"nvshmem", 2}, {"stats", 2},
                                          {"report", 2}, {"model", 1},   {"support", 0}};
    ASSERT_GT(product_sources().size(), 500);
    for (const auto& [file, text] : product_sources()) {
        const std::string own = top_folder(file);
        ASSERT_TRUE(rows.contains(own)) << file << " is in no folder of the floor plan";
        for (const std::string& header : quoted_after(text, "\n#include ")) {
            const std::string other = top_folder(header);
            EXPECT_TRUE(other == own || (rows.contains(other) && rows.at(other) < rows.at(own)))
                << file << " includes " << header;
        }
    }
}

TEST(SourceTree, FoldersSideBySideDoNotIncludeEachOtherInACircle) {
    std::map<std::string, std::set<std::string>> uses;
    for (const auto& [file, text] : product_sources()) {
        for (const std::string& header : quoted_after(text, "\n#include ")) {
            const std::string from = parent_folder(file);
            const std::string to = parent_folder(header);
            if (from != to && parent_folder(from) == parent_folder(to)) uses[from].insert(to);
        }
    }
    ASSERT_THAT(uses["advice/lint"], testing::Contains("advice/kernel"));
    // Only circles, and what leads into them, outlast this.
    const auto is_a_leaf = [&](const auto& entry) {
        return std::ranges::none_of(entry.second,
                                    [&](const auto& to) { return uses.contains(to); });
    };
    while (std::erase_if(uses, is_a_leaf) > 0) {
    }
    EXPECT_THAT(uses, testing::IsEmpty());
}

TEST(SourceTree, SlowHeadersStayWhereTheyAre) {
    std::vector<std::string> with_cli11;
    for (const auto& [file, text] : product_sources()) {
        if (contains(text, "#include <CLI/")) with_cli11.push_back(file);
        const bool sees_clang =
            contains(text, "#include <clang/") || contains(text, "#include <llvm/");
        EXPECT_TRUE(!sees_clang || file.starts_with("source/clang/")) << file;
    }
    EXPECT_THAT(with_cli11, testing::SizeIs(testing::Le(1)));
}

TEST(SourceTree, EachFaultThatCodeNamesIsInTheTables) {
    std::set<std::string_view> known;
    for (const Fault* fault : all_faults()) known.insert(fault->id);
    int named = 0;
    for (const auto& [file, text] : product_sources()) {
        for (const char* lead : {"find_symptom(log, ", "find_symptom(*log, ", "first_line_of(log, ",
                                 "fault_index(", "fault.id == "}) {
            for (const std::string& id : quoted_after(text, lead)) {
                EXPECT_TRUE(known.contains(id)) << file << " names the fault " << id;
                ++named;
            }
        }
    }
    EXPECT_GT(named, 40);
}

}  // namespace
}  // namespace shmemtune::test
