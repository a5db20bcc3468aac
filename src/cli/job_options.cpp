#include "cli/job_options.h"

#include "cli/flag_values.h"
#include "evidence/intake/inputs.h"
#include "model/node.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"

namespace shmemtune {
namespace {

constexpr int most_pes = 1 << 24;
constexpr int most_local_pes = max_gpus;

std::vector<Transport> read_transports(const Invocation& invocation, std::string_view flag) {
    std::vector<Transport> transports;
    for (const std::string& name : list_flag(invocation, flag)) {
        const auto transport =
            static_cast<Transport>(choice_index(flag, name, all_names<Transport>()));
        add_once(transports, transport);
    }
    return transports;
}

std::optional<LinkLayer> read_link_layer(const Invocation& invocation) {
    const auto value = invocation.value("--link-layer");
    if (!value) return std::nullopt;
    if (is_one_of(*value, {"ib", "eth", "roce"}))
        return iequals(*value, "ib") ? LinkLayer::infiniband : LinkLayer::ethernet;
    return static_cast<LinkLayer>(choice_index("--link-layer", *value, {"infiniband", "ethernet"}));
}

std::optional<int> count_from(const Fact<std::int64_t>& fact, int most) {
    if (fact.known() && (*fact < 1 || *fact > most)) {
        throw InputError(fact.evidence()->file, fact.evidence()->line,
                         formatted("this takes a number from 1 to {}", most));
    }
    return fact.known() ? std::optional(static_cast<int>(*fact)) : std::nullopt;
}

void read_size(Job& job, const Invocation& invocation, const Profile& profile) {
    job.gpus = read_gpus(invocation);
    job.pes = count_flag(invocation, "--pes", most_pes);
    job.local_pes = count_flag(invocation, "--local-pes", most_local_pes);
    const int bound = static_cast<int>(job.gpus.size());
    if (bound > 0 && job.local_pes.value_or(bound) != bound) {
        throw UserError(
            formatted("--gpus takes one entry for each local PE, and has {} where --local-pes is "
                      "{}; repeat a GPU that PEs share",
                      bound, *job.local_pes));
    }
    if (bound > 0) job.local_pes = bound;
    if (!job.pes) job.pes = count_from(profile.pes, most_pes);
    if (!job.local_pes) job.local_pes = count_from(profile.local_pes, most_local_pes);
    if (job.pes && job.local_pes > job.pes) {
        throw UserError(
            formatted("the job cannot have {} local PEs, and {} in all", *job.local_pes, *job.pes));
    }
}

void check_agreement(const Job& job) {
    const auto allows = [&](Transport transport) {
        return !includes(job.avoid, transport) &&
               (job.require.empty() || includes(job.require, transport));
    };
    if (job.is_deepep() && (!allows(Transport::ibgda) ||
                            job.transport.value_or(Transport::ibgda) != Transport::ibgda)) {
        throw UserError(
            "--app deepep needs ibgda, which --transport, --require or --avoid rules out");
    }
    if (job.transport && !allows(*job.transport)) {
        throw UserError(
            formatted("--require or --avoid rules out --transport {}", name_of(*job.transport)));
    }
    for (const Transport transport : job.avoid) {
        if (includes(job.require, transport) || includes(job.prefer, transport)) {
            throw UserError(
                formatted("{} cannot be both asked for and avoided", name_of(transport)));
        }
    }
    const bool clash =
        (job.fabric.is(Fabric::infiniband) && job.link_layer == LinkLayer::ethernet) ||
        (job.fabric.is(Fabric::roce) && job.link_layer == LinkLayer::infiniband);
    if (clash)
        throw UserError(formatted("the fabric {} does not run on --link-layer {}",
                                  name_of(*job.fabric), name_of(*job.link_layer)));
}

}  // namespace

std::vector<int> read_gpus(const Invocation& invocation) {
    std::vector<int> gpus;
    for (const std::string& item : list_flag(invocation, "--gpus")) {
        const auto ends = split(item, '-');
        const auto first = parse_count(ends.front());
        const auto last = parse_count(ends.back());
        if (ends.size() > 2 || !first || !last) {
            throw UserError(
                formatted("--gpus takes GPU numbers such as 0-7 or 0,2,1,3, not '{}'", item));
        }
        for (int gpu = *first;; gpu += *first < *last ? 1 : -1) {
            if (gpus.size() == most_local_pes)
                throw UserError(
                    formatted("--gpus names more than {} PEs, which is the limit", most_local_pes));
            gpus.push_back(gpu);
            if (gpu == *last) break;
        }
    }
    return gpus;
}

OptionGroup job_options() {
    return {
        "The job",
        {{"--pes", "N", "PEs in the whole job"},
         {"--local-pes", "N", "PEs on each node"},
         {"--gpus", "LIST", "Each local PE's GPU, by nvidia-smi's number: 0-7, 0,2,1,3"},
         with_choices({"--fabric", "NAME", "The network between the nodes"}, all_names<Fabric>()),
         with_choices({"--transport", "NAME", "The transport that the job uses"},
                      all_names<Transport>()),
         with_choices({"--app", "NAME", "deepep, whose needs and habits are known"},
                      all_names<Application>()),
         {"--profile", "FILE", "The workload, as TOML"}}};
}

OptionGroup doctor_options() {
    return {"The doctor",
            {{"--upgrade-to", "X.Y.Z", "Also say what that release would do differently"}}};
}

OptionGroup transport_options() {
    return {
        "Choosing the transport",
        {with_choices({"--goal", "NAME", "What matters most"}, all_names<Goal>()),
         with_choices({"--require", "LIST", "Choose among only these transports", true},
                      all_names<Transport>()),
         with_choices({"--prefer", "LIST", "Choose these first, where they are eligible", true},
                      all_names<Transport>()),
         with_choices({"--avoid", "LIST", "Never choose these", true}, all_names<Transport>())}};
}

OptionGroup nic_options() {
    return {"Choosing the NICs",
            {with_choices(
                 {"--ports", "subset|all", "The nearest port for each PE, or a share of all ports"},
                 all_names<PortUse>()),
             with_choices(
                 {"--link-layer", "NAME", "infiniband or ethernet; else the larger group of ports"},
                 {"infiniband", "ethernet"}),
             {"--skip-nics", "LIST", "Devices or hca:port pairs to leave out", true},
             {"--per-rank", "", "Give per-rank settings even where a shared one would do"}}};
}

Fact<Fabric> stated_fabric(const Invocation& invocation) {
    const auto fabric = enum_flag<Fabric>(invocation, "--fabric");
    if (!fabric) return {};
    return {*fabric, stated_by("--fabric", std::string(name_of(*fabric)))};
}

std::optional<Profile> read_profile(const Invocation& invocation, Console& console) {
    std::optional<Profile> profile;
    if (const auto path = invocation.value("--profile")) {
        with_input({*path}, console.in, [&](std::istream& input, const std::string& name) {
            profile = parse_profile(read_text(input, name), name);
        });
    }
    return profile;
}

Job read_job(const Invocation& invocation, const std::optional<Profile>& profile) {
    const Profile defaults = profile.value_or(Profile());
    Job job;
    read_size(job, invocation, defaults);
    if (profile) job.workload = profile->workload;
    job.application = enum_flag<Application>(invocation, "--app");
    job.goal =
        enum_flag<Goal>(invocation, "--goal").value_or(defaults.goal.value_or(Goal::balanced));
    job.fabric = invocation.has("--fabric") ? stated_fabric(invocation) : defaults.fabric;
    job.transport = enum_flag<Transport>(invocation, "--transport");
    job.require = read_transports(invocation, "--require");
    job.prefer = read_transports(invocation, "--prefer");
    job.avoid = read_transports(invocation, "--avoid");
    job.ports = enum_flag<PortUse>(invocation, "--ports");
    job.link_layer = read_link_layer(invocation);
    job.skipped_nics = list_flag(invocation, "--skip-nics");
    job.on_target = invocation.has("--on-target");
    job.upgrade_to = version_flag(invocation, "--upgrade-to");
    check_agreement(job);
    return job;
}

}  // namespace shmemtune
