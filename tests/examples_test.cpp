#include <gmock/gmock.h>

#include "helpers/wheels.h"

namespace shmemtune::test {
namespace {

TEST(Examples, ThoseOfTheMeasurementsCompile) {
    const std::string site = wheel_site("3.9.1");
    if (site.empty()) GTEST_SKIP() << "the wheel is not installed; scripts/test installs it";
    for (const std::string name :
         {"examples/profile/particles", "examples/profile/filter", "examples/tma/tile_stream",
          "examples/tune/dispatch", "tests/search_benchmark/record/dispatch",
          "tests/search_benchmark/record/matmul", "tests/search_benchmark/record/stencil"}) {
        const CommandResult built = compile_cuda(SOURCE_DIR "/" + name + ".cu", site);
        EXPECT_EQ(built.status, 0) << built.output;
    }
}

}  // namespace
}  // namespace shmemtune::test
