#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace shmemtune::test {

/// Tries a property on random cases, the same ones on every run, and shrinks one that fails.
template <typename Property>
void expect_property(int cases, Property property) {
    const rc::detail::TestParams parameters{.seed = 20261225, .maxSuccess = cases};
    rc::detail::TestListenerAdapter silent;
    const auto result =
        rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, silent);
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

/// Uniform from `least` to `most`, whatever the size of the case.
inline int pick(int least, int most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

}  // namespace shmemtune::test
