#include "advice/nics/binding.h"

#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

std::string indexes_of(const std::vector<const Gpu*>& gpus) {
    std::vector<int> indexes;
    for (const Gpu* gpu : gpus) indexes.push_back(gpu->index);
    return number_ranges(indexes);
}

/// Those that CUDA_VISIBLE_DEVICES names by number, or else all.
std::vector<const Gpu*> likely_gpus(const Node& node) {
    std::vector<const Gpu*> gpus;
    const auto visible = node.settings.environment.find("CUDA_VISIBLE_DEVICES");
    if (visible != node.settings.environment.end()) {
        for (const std::string_view word : words(visible->second.value, ", ")) {
            gpus.push_back(node.find_gpu(parse_count(word).value_or(-1)));
        }
    }
    if (!gpus.empty() && !includes(gpus, nullptr) && gpus.size() <= node.gpus.size()) return gpus;
    gpus.clear();
    for (const Gpu& gpu : node.gpus) gpus.push_back(&gpu);
    return gpus;
}

}  // namespace

Binding bind_pes(const Node& node, const Job& job) {
    if (node.gpus.empty()) {
        if (node.no_gpu) {
            return {
                {},
                {{"no-gpu", "no GPU is visible here, so this is not taken for a compute node",
                  "run `shmemtune probe --save node.json` on a compute node, and give that file"}}};
        }
        return {
            {},
            {{"topology", "the evidence shows no GPU", "add the output of `nvidia-smi topo -m`"}}};
    }
    Binding binding;
    for (const int index : job.gpus) {
        binding.gpus.push_back(node.find_gpu(index));
        if (binding.gpus.back()) continue;
        std::vector<const Gpu*> all;
        for (const Gpu& gpu : node.gpus) all.push_back(&gpu);
        throw UserError(
            formatted("--gpus names GPU {}, but the node has GPUs {}", index, indexes_of(all)));
    }
    if (!job.gpus.empty()) return binding;

    const auto likely = likely_gpus(node);
    const int one_each = static_cast<int>(likely.size());
    const int pes = job.local_pes.value_or(std::min(one_each, job.pes.value_or(one_each)));
    for (int pe = 0; pe < pes; ++pe) binding.gpus.push_back(likely[pe % one_each]);
    if (node.gpus.size() > 1) {
        const std::string guess = indexes_of(binding.gpus);
        binding.missing = {
            "binding", formatted("the GPU of each local PE is not stated; {} is assumed", guess),
            formatted("add `--gpus {}`, or the GPUs in your job's local PE order", guess)};
    }
    return binding;
}

}  // namespace shmemtune
