#include <gmock/gmock.h>

#include "experiment/paired/output_pattern.h"

namespace shmemtune {
namespace {

TEST(PrintedNumber, AFieldOfAClockTimeIsRefused) {
    const auto problem = [](const char* pattern, const char* line) {
        return OutputPattern(pattern, "--metric").numbers_in(line).problem;
    };
    EXPECT_THAT(problem("time ([0-9.]+)", "time 1:10.0"), testing::HasSubstr("clock time"));
    EXPECT_THAT(problem("([0-9.]+)elapsed", "1:10.00elapsed"), testing::HasSubstr("clock time"));
    EXPECT_EQ(problem("([0-9.]+) us", "0:12.5 us"), "");
    EXPECT_EQ(problem("PE 0:([0-9.]+)", "PE 0:12.5"), "");
    EXPECT_EQ(problem("time ([0-9.]+)", "time 12: done"), "");
}

TEST(PrintedNumber, ARateInWordsIsARate) {
    const auto is_rate = [](const char* line) {
        return !OutputPattern("(77)", "--metric").numbers_in(line).context.rate.empty();
    };
    for (const char* line :
         {"77 samples per second", "77 tokens per sec, 3 errors", "77 per second",
          "step 5 samples per second: 77", "{'train_samples_per_second': 77}"})
        EXPECT_TRUE(is_rate(line)) << line;
    for (const char* line : {"77 us per step", "500 samples per second, 77 stalls",
                             "loss 77 samples per second: 500", "cost 77, samples per second: 5"})
        EXPECT_FALSE(is_rate(line)) << line;
}

}  // namespace
}  // namespace shmemtune
