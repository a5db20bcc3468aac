#include "cli/evidence_options.h"
#include "cli/flag_values.h"
#include "cli/job_options.h"
#include "cli/output.h"
#include "support/error.h"
#include "support/format.h"
#include "views/doctor_view.h"
#include "views/setting_view.h"

namespace shmemtune {
namespace {

void explain(const std::string& name, const Output& output) {
    const auto as_json = [](const char* key, Json value) {
        Json json = json_document("doctor");
        json["findings"] = Json::array();
        json[key] = std::move(value);
        return json;
    };
    std::vector<Topic> topics = all_topics();
    std::vector<std::string_view> names;
    for (const Topic& topic : topics) names.push_back(topic.id);
    std::erase_if(topics, [&](const Topic& topic) { return !iequals(topic.id, name); });
    if (!topics.empty()) {
        return output.print([&] { return topics_document(topics); },
                            [&] { return as_json("topics", topics_json(topics)); });
    }
    if (const auto setting = explain_setting(name)) {
        return output.print([&] { return *setting; },
                            [&] { return as_json("setting", setting_json(name)); });
    }
    const auto meant = setting_meant_by(name);
    throw UserError(formatted("--explain: no setting or finding is named '{}'{}", name,
                              meant ? did_you_mean(*meant, {*meant}) : did_you_mean(name, names)));
}

ExitStatus run_doctor(const Invocation& invocation, Console& console) {
    const Output output(invocation, console);
    if (const auto name = invocation.value("--explain")) {
        if (!invocation.operands.empty()) throw UserError("--explain takes no evidence");
        explain(*name, output);
        return ExitStatus::answered;
    }
    const auto profile = read_profile(invocation, console);
    Job job = read_job(invocation, profile);
    const std::vector<Node> nodes = read_nodes(invocation, console, profile, &job);
    const Advice advice = advise(nodes, job, {.transport = false, .nics = false});
    output.print([&] { return doctor_document(advice, job); },
                 [&] { return doctor_json(advice, job); });
    return status_of(advice.findings, false);
}

}  // namespace

Command doctor_command() {
    OptionGroup own = doctor_options();
    own.options.push_back({"--explain", "NAME", "Describe a setting, or a finding by its id"});
    return {"doctor",
            "Name the real cause, from a log, the settings and the node",
            "With no EVIDENCE, this machine and its environment are checked.\n"
            "The fullest log comes from NVSHMEM_DEBUG=INFO NVSHMEM_DEBUG_SUBSYS=ALL "
            "NVSHMEM_VERSION=1, with both output streams kept.\n"
            "Exit status: 0 no error was found, 1 one was, 2 bad usage or input.",
            {own, job_options(), evidence_options(), output_options()},
            run_doctor};
}

}  // namespace shmemtune
