#pragma once

#include "views/tma_view.h"

namespace shmemtune {

struct TmaField {
    std::string label;
    std::string text;
};

/// From `Outcome` to `Validation`, in the order that NVIDIA's enable-TMA workflow reports them.
std::vector<TmaField> tma_fields(const TmaReport& report, const TmaKernel& kernel);

}  // namespace shmemtune
