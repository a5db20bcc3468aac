#include "advice/nics/local_rank.h"

#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

std::vector<int> all_indexes(const Node& node) {
    std::vector<int> indexes;
    for (const Gpu& gpu : node.gpus) indexes.push_back(gpu.index);
    return indexes;
}

std::vector<int> visible_gpus(const Node& node, const Variables& environment) {
    if (!environment.contains("CUDA_VISIBLE_DEVICES")) return all_indexes(node);
    const std::string visible = value_of(environment, "CUDA_VISIBLE_DEVICES");
    std::vector<int> indexes;
    for (const std::string_view word : words(visible, ", ")) {
        const auto gpu = std::ranges::find_if(node.gpus, [&](const Gpu& one) {
            return parse_count(word) == one.index || one.uuid.value_or("").starts_with(word);
        });
        if (gpu == node.gpus.end()) {
            throw UserError(formatted(
                "CUDA_VISIBLE_DEVICES names {}, which is not among the node's GPUs; add --gpus",
                word));
        }
        indexes.push_back(gpu->index);
    }
    return indexes;
}

/// Renumbers all GPUs in bus order, and returns the new number of the one that was `own`.
int reveal_hidden_gpus(Node& node, int own) {
    const std::string bus_id = node.find_gpu(own)->bus_id.value_or("");
    if (node.hidden_gpus.empty() || bus_id.empty()) return own;
    std::ranges::move(std::exchange(node.hidden_gpus, {}), std::back_inserter(node.gpus));
    std::ranges::sort(node.gpus, {}, [](const Gpu& gpu) { return gpu.bus_id.value_or(""); });
    for (int index = 0; Gpu & gpu : node.gpus) {
        gpu.index = index++;
        if (gpu.bus_id.is(bus_id)) own = gpu.index;
    }
    return own;
}

}  // namespace

LocalRank local_rank(const Variables& environment) {
    std::vector<std::string> names;
    for (const LauncherVariables& launcher : launchers) {
        names.emplace_back(launcher.rank_variable);
        const std::string value = value_of(environment, launcher.rank_variable);
        if (value.empty()) continue;
        const auto rank = parse_count(value);
        if (!rank)
            throw UserError(
                formatted("{} is '{}', which is no rank", launcher.rank_variable, value));
        return {*rank, parse_count(value_of(environment, launcher.size_variable)),
                launcher.rank_variable};
    }
    throw UserError(
        formatted("no launcher has given this process a local rank; start it with srun, mpirun, "
                  "mpiexec or torchrun, which set one of {}",
                  join(names, ", ")));
}

Seat find_seat(Node& node, const Job& job, const LocalRank& rank, const Variables& environment) {
    Seat seat{job.gpus, static_cast<std::size_t>(rank.rank)};
    if (job.gpus.empty() && !node.gpus.empty()) {
        const std::vector<int> visible = visible_gpus(node, environment);
        if (visible.empty()) throw UserError("CUDA_VISIBLE_DEVICES leaves this rank no GPU");
        if (visible.size() == 1) {
            // Under a cgroup every rank knows its own GPU as 0, which saved evidence cannot place.
            if (!node.probed_live && node.gpus.size() > 1 && rank.rank > 0 &&
                value_of(environment, "CUDA_VISIBLE_DEVICES") == "0") {
                throw UserError(
                    "this rank sees one GPU as number 0, which may be any GPU of the evidence; add "
                    "--gpus, or leave the evidence out so that the node is probed");
            }
            const int own = reveal_hidden_gpus(node, visible.front());
            seat.gpus = all_indexes(node);
            seat.pe = std::ranges::find(seat.gpus, own) - seat.gpus.begin();
            seat.assumption = "the only GPU that it sees";
        } else {
            const int pes =
                job.local_pes.value_or(rank.size.value_or(static_cast<int>(visible.size())));
            for (int pe = 0; pe < std::min<int>(pes, max_gpus); ++pe)
                seat.gpus.push_back(visible[pe % visible.size()]);
            seat.assumption = "assumed from its rank; --gpus states it";
        }
    }
    if (!node.gpus.empty() && seat.pe >= seat.gpus.size()) {
        throw UserError(formatted("{} is {}, but the plan has only {} local PEs", rank.variable,
                                  rank.rank, seat.gpus.size()));
    }
    return seat;
}

}  // namespace shmemtune
