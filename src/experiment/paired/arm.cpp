#include "experiment/paired/arm.h"

#include "support/format.h"

namespace shmemtune {

std::string ArmOutput::failure() const {
    if (timed_out) return formatted("had not ended after {:.0f} s", seconds);
    return status == 0 ? "" : formatted("exited with status {}", status);
}

}  // namespace shmemtune
