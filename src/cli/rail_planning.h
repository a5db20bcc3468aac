#pragma once

#include "measure/collect/planning.h"
#include "measure/package/assessment.h"
#include "model/job.h"

namespace shmemtune {

struct RailPlan {
    std::vector<Rail> rails;
    RailSeats seats;
};

/// Each GPU with the port that the NIC advice gives it, on both nodes. Throws UserError where that
/// advice is withheld.
RailPlan plan_rails(const StageAssessment& preflight, const Job& job);

}  // namespace shmemtune
