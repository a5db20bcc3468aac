#include "support/stored_json.h"

#include <gmock/gmock.h>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

TEST(StoredJson, AWholeNumberIsReadExactlyOrNotAtAll) {
    EXPECT_EQ(StoredJson::parse("-2147483648").get<int>(), INT32_MIN);
    EXPECT_EQ(StoredJson::parse("18446744073709551615").get<std::uint64_t>(), UINT64_MAX);
    for (const char* text : {"2147483648", "4294967296", "1e23", "0.5", "true", "null"})
        EXPECT_THROW(StoredJson::parse(text).get<int>(), StoredJson::type_error) << text;
    EXPECT_THROW(StoredJson::parse("[1, -1]").get<std::vector<std::size_t>>(),
                 StoredJson::type_error);
}

TEST(StoredJson, ACountThatWouldOverflowMakesItsRunDamaged) {
    for (const auto& [file, key] : {std::pair("profile-1/profile.json", "program_launches"),
                                    {"run-1/run.jsonl", "sitting"},
                                    {"workload-1/run.jsonl", "sms"}}) {
        std::string text =
            FileTree().read(formatted(SOURCE_DIR "/tests/fixtures/{}", file)).value();
        const std::size_t start = text.find_first_of("0123456789", text.find(key));
        text.replace(start, text.find_first_not_of("0123456789", start) - start, "2147483647");
        const TempFolder folder;
        folder.write(std::string(base_name(file)), text);
        const Reply reply = Cli().run(formatted("report {}", folder.path()));
        EXPECT_EQ(reply.status, 2) << file;
        EXPECT_THAT(reply.err, testing::HasSubstr("is damaged"));
    }
}

TEST(StoredJson, ASnapshotWithAnImpossibleStatusIsRefused) {
    const TempFolder folder;
    const std::string path = folder.write("node.json", R"({"schema": "shmemtune/snapshot/1",
        "captures": [{"source": "a", "kind": "command", "status": 1e23, "lines": []}]})");
    const Reply reply = Cli().run(formatted("probe {}", path));
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.err, testing::HasSubstr("a whole number in range is needed"));
}

}  // namespace
}  // namespace shmemtune::test
