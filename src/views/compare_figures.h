#pragma once

#include "experiment/compare/study.h"
#include "report/document.h"

/// The figures of one curve. A curve with too few sizes gets none.
namespace shmemtune::compare {

/// What A and B measured.
void add_sides_figure(Document& document, const CurveResult& curve);

/// B's change at each size. `in_text` has text and Markdown draw it too.
void add_change_figure(Document& document, const CurveResult& curve, Footing footing, bool in_text);

/// The differences in time, and the costs that were fitted to them.
void add_fit_figure(Document& document, const CurveResult& curve, Footing footing);

}  // namespace shmemtune::compare
