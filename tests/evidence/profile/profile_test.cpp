#include "evidence/profile/profile.h"

#include "evidence/reading.h"

namespace shmemtune::test {
namespace {

TEST(Profile, GivesTheJobAndItsWorkload) {
    const Profile profile = parse_profile(R"(nvshmem_version = "3.9.1"
pes = 16
fabric = "RoCE"

[workload]
api = "on_stream"
operations = ["put", "atomic-add"]
typical_bytes = "7 KiB"
max_bytes = 65536
min_bytes = 8
ctas = "unknown"
device_share = 1
packed = "no"
persistent = true
unknowns = ["the peer count"]
)",
                                          "p.toml");
    const Workload& work = profile.workload;
    EXPECT_EQ(profile.nvshmem_version.get(), (Version{3, 9, 1}));
    EXPECT_EQ(profile.pes.get(), 16);
    EXPECT_TRUE(profile.fabric.is(Fabric::roce));
    EXPECT_TRUE(work.api.is(ApiSurface::on_stream));
    EXPECT_TRUE(work.operations.is({Operation::put, Operation::atomic_add}));
    EXPECT_EQ(work.typical_bytes.get(), 7168);
    EXPECT_EQ(work.max_bytes.get(), 65536);
    EXPECT_FALSE(work.ctas.known());
    EXPECT_EQ(work.device_share.get(), 1);
    EXPECT_EQ(work.packed.get(), false);
    EXPECT_EQ(work.persistent.get(), true);
    EXPECT_THAT(work.unknowns, ElementsAre("the peer count"));
    EXPECT_EQ(work.api.evidence()->place(), "p.toml:6");
    EXPECT_EQ(work.api.evidence()->basis, Basis::stated);
}

TEST(Profile, AFaultIsNamedWithItsLine) {
    const Files cases{{"pes = 2\nctsa = 4", "p.toml:2: unknown key ctsa; did you mean ctas?"},
                      {"pes = 0", "p.toml:1: pes must be a whole number from 1"},
                      {"api = \"gpu\"", "host, on-stream, device or mixed, not \"gpu\""},
                      {"operations = \"put\"", "a list in square brackets"},
                      {"max_bytes = \"1,024\"", "a size such as"},
                      {"max_bytes = \"1 024 KiB\"", "a size such as"},
                      {"device_share = nan", "a number from 0 to 1"},
                      {"packed = 1", "true, false or"},
                      {"nvshmem_version = 3.9", "a text in quotes"},
                      {"[a]\npes = 2\n[b]\npes = 4", "p.toml:4: pes is also set on line 2"},
                      {"pes = 1\napi: host", "p.toml:2: is not valid TOML"},
                      {"# nothing", "holds no key"},
                      {"[=", "is not valid TOML"},
                      {repeated("#\n", 40000), "over the limit of 64 KiB"},
                      {repeated("a.", 30000) + "b = 1", "deeper than 16 levels"},
                      {"x = {" + repeated("a.", 30000) + "b = 1}", "deeper than 16 levels"},
                      {"x = " + repeated("[", 30000), "deeper than 16 levels"},
                      {"[\"=\"" + repeated(".a", 30000) + "]", "deeper than 16 levels"},
                      {"x = '" + repeated("a.[", 20) + "=1'", "unknown key x"},
                      {"x = \"\"\"\n" + repeated("a.[", 20) + "=\"\"\"\"", "unknown key x"}};
    for (const auto& entry : cases) {
        EXPECT_THAT([&] { parse_profile(entry.first, "p.toml"); },
                    testing::ThrowsMessage<InputError>(HasSubstr(entry.second)))
            << entry.first.substr(0, 40);
    }
}

}  // namespace
}  // namespace shmemtune::test
