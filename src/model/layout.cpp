#include "model/layout.h"

namespace shmemtune {

std::size_t body_around(const LaidOutFile& file, std::size_t statement) {
    while (const auto parent = file.statements[statement].parent) statement = *parent;
    return statement;
}

std::optional<std::size_t> statement_at(const LaidOutFile& file, const SourcePlace& place) {
    if (place.file != file.source.path) return std::nullopt;
    std::size_t offset = 0;
    for (std::size_t line = 1; line < place.line; ++line) offset = file.text.find('\n', offset) + 1;
    std::optional<std::size_t> found;
    for (std::size_t index = 0; index < file.statements.size(); ++index) {
        const WrittenStatement& statement = file.statements[index];
        if (statement.is_editable && statement.range.holds(offset + place.column - 1))
            found = index;
    }
    return found;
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
