#include "views/exports.h"

#include <map>

#include "support/format.h"
#include "support/shell.h"
#include "support/text.h"
#include "views/rank_wrappers.h"

namespace shmemtune {
namespace {

using Lines = std::vector<std::string>;

void add_section(Lines& lines, const std::string& label, const Exports& exports) {
    lines.push_back("# " + label);
    std::ranges::move(shell_lines(exports), std::back_inserter(lines));
}

void add_transport(Lines& lines, const TransportAdvice& advice) {
    if (!advice.recommendation) return add_section(lines, "Transport: withheld", {});
    const std::string& remark = advice.selection.remark;
    add_section(lines,
                formatted("Transport: {}{}", name_of(*advice.recommendation),
                          remark.empty() ? "" : ". " + remark),
                advice.selection.exports);
    if (!advice.selection.preconditions.empty()) {
        add_section(lines, "Preconditions: it cannot run without these",
                    advice.selection.preconditions);
    }
}

void add_nics(Lines& lines, const NicAdvice& advice) {
    if (!advice.missing.empty()) return add_section(lines, "NICs: withheld", {});
    if (!advice.delivery) return add_section(lines, "NICs: nothing to set", {});
    const Delivery& delivery = *advice.delivery;
    switch (delivery.kind) {
        case Delivery::Kind::by_default:
            return add_section(
                lines, delivery.exports.empty() ? "NICs: nothing to set" : "NICs: left to NVSHMEM",
                delivery.exports);
        case Delivery::Kind::environment: return add_section(lines, "NICs", delivery.exports);
        case Delivery::Kind::per_rank:
            add_section(
                lines, "NICs: set for each rank. Have the launcher start this in place of PROGRAM:",
                delivery.exports);
            // A comment, so that the block can be sourced whole.
            lines.push_back("#   " + exec_line(delivery.mapping));
    }
}

void add_config_edits(Document& document, const std::vector<ConfigEdit>& edits) {
    std::map<std::string, std::pair<Lines, Lines>> by_file;
    for (const ConfigEdit& edit : edits) {
        auto& [replaced, deleted] = by_file[edit.path];
        if (edit.value) replaced.push_back(edit.name + "=" + *edit.value);
        if (!edit.value) deleted.push_back(edit.name);
    }
    for (const auto& [path, changes] : by_file) {
        const auto& [replaced, deleted] = changes;
        std::string text = formatted("{} wins over exports, so edit it first.", path);
        if (!deleted.empty()) text += formatted(" Delete its lines for {}.", join(deleted, ", "));
        if (!replaced.empty()) text += " Replace its lines for these keys:";
        document.paragraph(text);
        document.code("ini", replaced);
    }
}

}  // namespace

std::string assignment_line(const std::string& name, const std::string& value) {
    std::string line = name + "=" + shell_quote(value);
    if (!name.empty() && std::ranges::all_of(name, is_name_character)) return line;
    std::ranges::replace(line, '\n', ' ');
    return "# " + line;
}

std::vector<std::string> shell_lines(const Exports& exports) {
    Lines lines;
    for (const auto& [name, value] : exports.set)
        lines.push_back(formatted("export {}={}", shell_quote(name), shell_quote(value)));
    if (!exports.unset.empty()) lines.push_back("unset " + shell_command(exports.unset));
    return lines;
}

Exports all_exports(const TransportAdvice* transport, const NicAdvice* nics) {
    Exports all;
    const auto add = [&](const Exports& more) {
        std::ranges::copy(more.set, std::back_inserter(all.set));
        std::ranges::copy(more.unset, std::back_inserter(all.unset));
        std::ranges::copy(more.config_edits, std::back_inserter(all.config_edits));
    };
    if (transport) {
        add(transport->selection.exports);
        add(transport->selection.preconditions);
    }
    if (nics && nics->delivery) add(nics->delivery->exports);
    return all;
}

void add_exports(Document& document, const TransportAdvice* transport, const NicAdvice* nics) {
    add_config_edits(document, all_exports(transport, nics).config_edits);
    Lines lines;
    if (transport) add_transport(lines, *transport);
    if (nics) add_nics(lines, *nics);
    document.code("sh", std::move(lines));
}

}  // namespace shmemtune
