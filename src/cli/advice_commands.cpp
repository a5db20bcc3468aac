#include <ostream>

#include "advice/transport/source_workload.h"
#include "cli/evidence_options.h"
#include "cli/flag_values.h"
#include "cli/job_options.h"
#include "cli/output.h"
#include "cli/source_options.h"
#include "cli/tma_options.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/phrases.h"
#include "views/advice_json.h"
#include "views/advise_view.h"
#include "views/doctor_view.h"
#include "views/nics_view.h"
#include "views/transport_view.h"

/// `advise`, and the commands that each run one of its stages.
namespace shmemtune {
namespace {

bool calls_nvshmem(const KernelProfile& profile) {
    return std::ranges::any_of(
        profile.events, [](const Event& event) { return event.statement && event.statement->api; });
}

/// Without --kernel, the file's one kernel that calls NVSHMEM.
Workload read_kernel(const Invocation& invocation, const std::string& path,
                     const Workload& stated) {
    const SourceFile file = read_source_file(invocation, path);
    const Assumptions assumptions = read_assumptions(invocation);
    std::vector<KernelProfile> profiles;
    for (const Kernel* kernel : select_kernels(invocation, file))
        std::ranges::move(profile_kernel(*kernel, assumptions), std::back_inserter(profiles));
    if (!invocation.has("--kernel")) std::erase_if(profiles, std::not_fn(calls_nvshmem));
    std::vector<std::string> names;
    for (const KernelProfile& profile : profiles) {
        const std::string name =
            profile.kernel->full_name.substr(0, profile.kernel->full_name.find('<'));
        add_once(names, name);
    }
    if (names.empty())
        throw InputError(
            path, 0,
            "has no kernel that is seen to call NVSHMEM; `shmemtune analyze` shows what was read");
    if (names.size() > 1)
        throw InputError(path, 0,
                         "has several such kernels; give --kernel one of " + list_of(names, "or"));
    return workload_of(profiles, stated);
}

Target target_of(const Advice& advice, const Job& job, const Invocation& invocation) {
    const Node& node = advice.fleet.example();
    Target target{.nvshmem = node.software.nvshmem.version.get(),
                  .architecture = read_architecture(invocation)};
    bool spans_nodes = false;
    for (const Gpu& gpu : node.gpus) {
        const auto capability = parse_version(gpu.compute_capability.get().value_or(""));
        if (capability && !target.architecture)
            target.architecture = 10 * capability->major + capability->minor;
        spans_nodes |= gpu.nvlink_domain.known();
    }
    if (advice.transport->recommendation == Transport::none) target.peers_are_mapped = true;
    if (job.local_pes == 1 && job.pes > 1 && !spans_nodes) target.peers_are_mapped = false;
    return target;
}

/// A source that the TMA stage cannot take does not stop the others.
std::optional<TmaReport> assess_source(Invocation invocation, Console& console,
                                       const Advice& advice, const Job& job) {
    invocation.values.try_emplace("--kernel", std::vector{job.workload->kernel});
    try {
        return assess_tma(invocation, *invocation.value("--source"),
                          target_of(advice, job, invocation));
    } catch (const UserError& error) {
        console.err << "shmemtune: TMA was not assessed: " << printable(error.what()) << '\n';
        return std::nullopt;
    }
}

ExitStatus run_stages(Invocation invocation, Console& console, Stages stages,
                      Document (*document)(const Advice&, const Job&),
                      Json (*json)(const Advice&)) {
    const Output output(invocation, console);
    const auto profile = read_profile(invocation, console);
    Job job = read_job(invocation, profile);
    if (const auto source = invocation.value("--source")) {
        job.workload = read_kernel(invocation, *source, job.workload.value_or(Workload()));
        if (job.calls_ibgda() &&
            (job.transport.value_or(Transport::ibgda) != Transport::ibgda ||
             (!job.require.empty() && !includes(job.require, Transport::ibgda)))) {
            throw UserError(job.workload->calls_ibgda.evidence()->place() +
                            " calls IBGDA directly, which --transport or --require rules out");
        }
    } else if (invocation.has("--kernel") || invocation.has("--assume")) {
        throw UserError("--kernel and --assume need --source FILE");
    } else {
        // With no compiler to take it, what follows `--` is evidence.
        std::ranges::move(invocation.program, std::back_inserter(invocation.operands));
    }
    const std::vector<Node> nodes = read_nodes(invocation, console, profile, &job);
    if (invocation.has("--per-rank")) stages.delivery = DeliveryChoice::per_rank;
    const Advice advice = advise(nodes, job, stages);
    const auto whole_json = [&] {
        Json whole = json(advice);
        if (advice.doctor) whole["doctor"] = doctor_json(advice, job);
        return whole;
    };
    const bool has_source = stages.transport && stages.nics && invocation.has("--source");
    if (const auto tma =
            has_source ? assess_source(invocation, console, advice, job) : std::nullopt) {
        output.print([&] { return advise_document_with(advice, job, &*tma); },
                     [&] {
                         Json whole = whole_json();
                         whole["tma"] = tma_json(*tma, Json::object());
                         return whole;
                     });
    } else {
        output.print([&] { return document(advice, job); }, whole_json);
    }
    return status_of(advice.findings, advice.is_withheld());
}

/// All three take the same flags, so that one line of them serves each.
Command with_options(const char* name, const char* summary, decltype(Command::run) run) {
    OptionGroup source = source_options();
    source.options.insert(
        source.options.begin(),
        {"--source", "FILE", "Read the workload from a CUDA kernel; -I and -D follow --"});
    return {name,
            summary,
            "With no EVIDENCE, this machine is probed.\n"
            "Exit status: 0 answered, 1 an error was found, 2 bad usage or input, 3 withheld.",
            {job_options(), source, transport_options(), nic_options(), evidence_options(),
             output_options()},
            run,
            "[-- COMPILER_FLAG...]"};
}

}  // namespace

Command advise_command() {
    Command command = with_options(
        "advise", "Run the doctor, choose the transport and the NICs, and print the exports",
        [](const Invocation& invocation, Console& console) {
            return run_stages(invocation, console, {}, advise_document, advise_json);
        });
    command.groups.insert(command.groups.begin() + 1, doctor_options());
    return command;
}

Command transport_command() {
    return with_options("transport", "Choose the remote transport",
                        [](const Invocation& invocation, Console& console) {
                            return run_stages(invocation, console, {.doctor = false, .nics = false},
                                              transport_document, transport_json);
                        });
}

Command nics_command() {
    return with_options("nics", "Map NICs to PEs, beside what NVSHMEM would pick",
                        [](const Invocation& invocation, Console& console) {
                            return run_stages(invocation, console,
                                              {.doctor = false, .transport = false}, nics_document,
                                              nics_json);
                        });
}

}  // namespace shmemtune
