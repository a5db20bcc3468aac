#include <gmock/gmock.h>

#include "helpers/wheels.h"

namespace shmemtune::test {
namespace {

TEST(Examples, ThoseOfTheMeasurementsCompile) {
    const std::string site = wheel_site("3.9.1");
    if (site.empty()) GTEST_SKIP() << "the wheel is not installed; scripts/test installs it";
    for (const std::string name :
         {"profile/particles", "profile/filter", "tma/tile_stream", "tune/dispatch"}) {
        const CommandResult built = compile_cuda(SOURCE_DIR "/examples/" + name + ".cu", site);
        EXPECT_EQ(built.status, 0) << built.output;
    }
}

}  // namespace
}  // namespace shmemtune::test
