#include "support/quantity.h"

#include <gmock/gmock.h>

#include "support/parse_number.h"

namespace shmemtune::test {
namespace {

TEST(Quantity, SeparatorsStandOnlyBetweenGroupsOfThree) {
    EXPECT_EQ(parse_grouped("1,234,567.5", '.'), 1234567.5);
    EXPECT_EQ(parse_grouped("1.234,5", ','), 1234.5);
    EXPECT_EQ(parse_grouped("1'234", '.'), 1234);
    for (const char* text : {"", "1,23", "0,123", "1.5,000", "12 us", "inf"})
        EXPECT_EQ(parse_grouped(text, '.'), std::nullopt) << text;
}

TEST(Quantity, ATimeUnitHasOneNameForAllItsSpellings) {
    for (const char* text : {"us", "USEC", "\u00b5s", "\u03bcs", "microseconds"}) {
        EXPECT_EQ(parse_time_unit(text).value().name, "us") << text;
        EXPECT_EQ(nanoseconds_in_unit(text), 1000) << text;
    }
    // A table's columns may be headed "first" and "second".
    for (const char* text : {"", "second", "s sec"}) EXPECT_FALSE(parse_time_unit(text)) << text;
}

TEST(Quantity, APrefixIsDecimalUnlessAnIFollows) {
    EXPECT_EQ(parse_amount("2 GB/s"), 2e9);
    EXPECT_EQ(parse_amount("2 KiB"), 2048);
    EXPECT_EQ(parse_amount("2 ms"), std::nullopt);
    EXPECT_EQ(split_prefix("byte").base, "byte");
}

}  // namespace
}  // namespace shmemtune::test
