#include "cli/own_settings.h"

#include "evidence/intake/intake.h"
#include "evidence/probe/probe.h"

namespace shmemtune {

Settings own_settings(const Variables& environment) {
    Intake intake;
    for (const Capture& capture : capture_settings(FileTree(), environment)) intake.read(capture);
    return intake.nodes().front().settings;
}

}  // namespace shmemtune
