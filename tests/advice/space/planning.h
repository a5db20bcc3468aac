#pragma once

#include <gmock/gmock.h>

#include <sstream>

#include "advice/space/exports.h"
#include "cli/tune_space.h"
#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/temp_folder.h"
#include "support/error.h"
#include "support/shell.h"

namespace shmemtune::test {

/// Eight GPUs, each beside its own InfiniBand port.
inline const std::string eight_rails =
    infiniband_node({"04444444", "40444444", "44044444", "44404444", "44440444", "44444044",
                     "44444404", "44444440"});

inline const std::string two_full_nodes =
    " --nvshmem-version 3.9.1 --plugins ibrc,ibdevx,ibgda,gpunetio --pes 16 --local-pes 8 ";

/// `arguments` is what follows `tune`. The evidence is read from standard input.
inline tune::PlannedSpace plan_of(const std::string& arguments, const Variables& environment = {},
                                  const std::string& evidence = eight_rails) {
    Invocation invocation{.operands = {"-"}};
    const auto all = shell_words(arguments);
    for (auto word = all.begin(); word != all.end(); ++word) {
        if (!invocation.program.empty()) {
            invocation.program.push_back(word->text);
        } else if (word->text == "--") {
            invocation.program.push_back((++word)->text);
        } else {
            auto& values = invocation.values[word->text];
            values.push_back(word->text == "--auto" ? "" : (++word)->text);
        }
    }
    if (invocation.program.empty()) invocation.program = {"./app"};
    std::istringstream in(evidence);
    std::ostringstream out;
    FakeRunner runner;
    Console console{in, out, out, environment, runner};
    return tune::plan_space(invocation, console,
                            {invocation.program, invocation.value("--build").value_or("")});
}

/// With blanks between, the baseline first. Empty if there is no such factor.
inline std::string levels_of(const tune::PlannedSpace& planned, const std::string& name) {
    std::vector<std::string> labels;
    for (const tune::Factor& factor : planned.space.factors) {
        if (factor.name != name && factor.name != "NVSHMEM_" + name) continue;
        for (const tune::Level& level : factor.levels) labels.push_back(level.label);
    }
    return join(labels, " ");
}

inline std::string why_left_out(const tune::PlannedSpace& planned, const std::string& name) {
    for (const tune::LeftOut& group : planned.left_out) {
        if (includes(group.names, name) || includes(group.names, "NVSHMEM_" + name))
            return group.reason;
    }
    return "";
}

inline std::string finding_ids_of(const tune::PlannedSpace& planned) {
    std::vector<std::string> ids;
    for (const Finding& finding : planned.findings) ids.push_back(finding.id);
    return join(ids, " ");
}

/// From "transport=ibgda QP_DEPTH=256", not yet settled.
inline tune::Candidate candidate_of(const tune::PlannedSpace& planned, const std::string& choices) {
    tune::Candidate candidate = planned.space.baseline();
    const auto& factors = planned.space.factors;
    for (const std::string_view choice : words(choices)) {
        const std::string name(choice.substr(0, choice.find('=')));
        const auto factor = std::ranges::find_if(factors, [&](const tune::Factor& one) {
            return one.name == name || one.name == "NVSHMEM_" + name;
        });
        if (factor == factors.end()) throw std::logic_error("no factor " + name);
        const auto level =
            std::ranges::find(factor->levels, choice.substr(name.size() + 1), &tune::Level::label);
        if (level == factor->levels.end()) throw std::logic_error("no level of " + name);
        candidate[factor - factors.begin()] = level - factor->levels.begin();
    }
    return candidate;
}

/// Whether the search could launch just this.
inline bool can_launch(const tune::PlannedSpace& planned, const std::string& choices) {
    const tune::Candidate candidate = candidate_of(planned, choices);
    return planned.space.settled(candidate) == candidate && planned.space.allows(candidate);
}

}  // namespace shmemtune::test
