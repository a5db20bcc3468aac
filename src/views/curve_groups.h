#pragma once

#include <string>
#include <vector>

#include "model/curve.h"

namespace shmemtune {

/// Curves of one test and unit, which can stand side by side.
struct CurveGroup {
    std::string name;
    /// Each has at least one point, in rising sizes that do not repeat, and all of their labels.
    std::vector<Curve> curves;
};

/// In the order of first appearance. A table whose rows differ in more than size becomes several
/// curves. Curves that nothing else tells apart get a `table` label, which counts them.
std::vector<CurveGroup> group_curves(const std::vector<Curve>& curves);

/// Empty if it has none.
std::string label_of(const Curve& curve, std::string_view key);

/// The labels that every curve has, with one value.
Labels common_labels(const std::vector<Curve>& curves);

/// "ctas=4 scope=block", less the keys of `left_out`.
std::string labels_text(const Labels& labels, const Labels& left_out = {});

/// The peak, or for a latency the smallest size.
const Point& headline_point(const Curve& curve);

/// By their headline points.
bool is_better(const Curve& a, const Curve& b);

}  // namespace shmemtune
