#include <gmock/gmock.h>

#include "helpers/sites.h"
#include "measure/launch/launcher.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

TEST(LaunchingWithPmix, SlurmServesItWhereTheUserAsksForIt) {
    Site site = slurm_site();
    if (!site.missing.empty()) GTEST_SKIP() << site.missing;
    site.environment["NVSHMEM_BOOTSTRAP_PMI"] = "PMIX";
    SystemCommandRunner runner(site.environment);
    const Launch launch{.program = {"sh", "-c", "echo $PMIX_RANK $NVSHMEM_BOOTSTRAP_PMI"},
                        .placement = {2, 1}};
    const LaunchResult result = choose_launcher({.nodes_needed = 2}, site.environment, runner)
                                    ->run(launch, std::chrono::minutes(1), {});
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(words(result.out, "\n"), testing::UnorderedElementsAre("0 PMIX", "1 PMIX"));
}

}  // namespace
}  // namespace shmemtune::test
