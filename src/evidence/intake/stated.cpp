#include "evidence/intake/stated.h"

#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

void apply_version(Node& node, const Fact<Version>& stated) {
    Fact<Version>& seen = node.software.nvshmem.version;
    const bool agrees = seen.known() && seen->at_least(*stated) && stated->at_least(*seen);
    if (agrees && !stated->patch) return;
    if (seen.known() && !agrees) {
        node.findings.push_back(
            {"stated-version-differs",
             Severity::warning,
             formatted(
                 "You state NVSHMEM {}, which this report follows, but the evidence shows {}.",
                 stated->text(), seen->text()),
             "Check which one the job loads: `--pid` reads it from a running worker.",
             {stated.evidence(), seen.evidence()}});
    }
    seen = stated;
}

void apply_plugins(Node& node, const Fact<std::vector<std::string>>& stated) {
    Installation& nvshmem = node.software.nvshmem;
    std::vector<std::string> unseen;
    for (const std::string& name : *stated) {
        if (nvshmem.plugin_inventory && !nvshmem.plugins.contains(name)) unseen.push_back(name);
    }
    if (!unseen.empty()) {
        node.findings.push_back({"stated-plugins-differ",
                                 Severity::warning,
                                 formatted("This report follows your list of plugins, but the "
                                           "installation in the evidence lacks {}.",
                                           list_of(unseen)),
                                 "Check which NVSHMEM the job loads.",
                                 {stated.evidence(), nvshmem.plugin_inventory}});
    }
    nvshmem.plugins.clear();
    for (const std::string& name : *stated) nvshmem.plugins[name].evidence = stated.evidence();
    nvshmem.plugin_inventory = stated.evidence();
}

}  // namespace

void apply_stated(Node& node, const StatedSoftware& stated) {
    if (stated.version.known()) apply_version(node, stated.version);
    if (stated.plugins.known()) apply_plugins(node, stated.plugins);
}

}  // namespace shmemtune
