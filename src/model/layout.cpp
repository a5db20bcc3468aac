#include "model/layout.h"

namespace shmemtune {

std::size_t body_around(const LaidOutFile& file, std::size_t statement) {
    while (const auto parent = file.statements[statement].parent) statement = *parent;
    return statement;
}

std::size_t line_of(const LaidOutFile& file, std::size_t offset) {
    const std::string_view before = std::string_view(file.text).substr(0, offset);
    return 1 + static_cast<std::size_t>(std::ranges::count(before, '\n'));
}

bool is_instance(const KernelLayout& layout, const Kernel& kernel) {
    return std::ranges::any_of(layout.instances, [&](const Kernel& instance) {
        return instance.full_name == kernel.full_name && instance.place.line == kernel.place.line;
    });
}

bool is_launch_at(const LaidOutFile& file, const KernelUse& use, const SourcePlace& place) {
    const std::size_t first = line_of(file, file.statements[use.statement].range.begin);
    return use.kind == KernelUse::Kind::launch && place.file == use.place.file &&
           first <= place.line && place.line <= use.place.line;
}

}  // namespace shmemtune
