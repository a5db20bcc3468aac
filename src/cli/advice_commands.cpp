#include "cli/evidence_options.h"
#include "cli/flag_values.h"
#include "cli/job_options.h"
#include "cli/output.h"
#include "views/advice_json.h"
#include "views/advise_view.h"
#include "views/nics_view.h"
#include "views/transport_view.h"

/// `advise`, and the commands that each run one of its stages.
namespace shmemtune {
namespace {

ExitStatus run_stages(const Invocation& invocation, Console& console, Stages stages,
                      Document (*document)(const Advice&, const Job&),
                      Json (*json)(const Advice&)) {
    const Output output(invocation, console);
    const auto profile = read_profile(invocation, console);
    const Job job = read_job(invocation, profile);
    const std::vector<Node> nodes = read_nodes(invocation, console, profile);
    if (invocation.has("--per-rank")) stages.delivery = DeliveryChoice::per_rank;
    const Advice advice = advise(nodes, job, stages);
    output.print([&] { return document(advice, job); }, [&] { return json(advice); });
    return status_of(advice.findings, advice.is_withheld());
}

/// All three take the same flags, so that one line of them serves each.
Command with_options(const char* name, const char* summary, decltype(Command::run) run) {
    return {
        name,
        summary,
        "With no EVIDENCE, this machine is probed.\nTransports: " + choices_of<Transport>() +
            ".\nExit status: 0 answered, 1 an error was found, 2 bad usage or input, 3 withheld.",
        {job_options(), transport_options(), nic_options(), evidence_options(), output_options()},
        run};
}

}  // namespace

Command advise_command() {
    return with_options("advise", "Choose the transport, then the NICs, and print the exports",
                        [](const Invocation& invocation, Console& console) {
                            return run_stages(invocation, console, {}, advise_document,
                                              advise_json);
                        });
}

Command transport_command() {
    return with_options("transport", "Choose the remote transport",
                        [](const Invocation& invocation, Console& console) {
                            return run_stages(invocation, console, {.nics = false},
                                              transport_document, transport_json);
                        });
}

Command nics_command() {
    return with_options("nics", "Map NICs to PEs, beside what NVSHMEM would pick",
                        [](const Invocation& invocation, Console& console) {
                            return run_stages(invocation, console, {.transport = false},
                                              nics_document, nics_json);
                        });
}

}  // namespace shmemtune
