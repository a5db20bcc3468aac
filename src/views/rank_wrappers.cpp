#include "views/rank_wrappers.h"

#include <map>

#include "advice/nics/rank_plan.h"
#include "support/format.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

using Lines = std::vector<std::string>;

/// In double quotes, with nothing that could end them.
std::string python_string(std::string_view text) {
    std::string literal = "\"";
    for (const char c : text) {
        const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
        literal +=
            plain ? std::string(1, c) : formatted("\\x{:02x}", static_cast<unsigned char>(c));
    }
    return literal + "\"";
}

Assignments shared_by_all(const NicSettings& settings) {
    Assignments shared = settings.wanted;
    shared.erase(shared.begin() + own_setting);
    return shared;
}

}  // namespace

std::string exec_line(const Mapping& mapping) {
    return formatted("shmemtune exec --nics {} -- PROGRAM", shell_quote(plan_text(mapping)));
}

Lines shell_wrapper(const Delivery& delivery) {
    std::vector<std::string_view> ranks;
    for (const LauncherVariables& launcher : launchers) ranks.emplace_back(launcher.rank_variable);
    Lines lines{"#!/bin/sh", "case \"" + first_set_of(ranks) + "\" in"};
    for (std::size_t pe = 0; pe < delivery.per_rank.size(); ++pe) {
        const auto& [name, value] = delivery.per_rank[pe].wanted[own_setting];
        lines.push_back(formatted("  {}) export {}={} ;;", pe, name, shell_quote(value)));
    }
    lines.insert(lines.end(),
                 {"  *) echo 'no NIC is planned for this local rank' >&2; exit 2 ;;", "esac"});
    const NicSettings& first = delivery.per_rank.front();
    for (const auto& [name, value] : shared_by_all(first))
        lines.push_back(formatted("export {}={}", name, shell_quote(value)));
    lines.insert(lines.end(), {"unset " + shell_command(first.unwanted), "exec \"$@\""});
    return lines;
}

Lines python_wrapper(const Delivery& delivery, const std::vector<const Gpu*>& gpus) {
    const bool by_bus_id =
        std::ranges::all_of(gpus, [](const Gpu* gpu) { return gpu->bus_id.known(); });
    Lines lines{by_bus_id ? "import ctypes, os" : "import ctypes, os, subprocess", "", "NICS = {"};
    std::map<const Gpu*, std::string> values;
    for (std::size_t pe = 0; pe < gpus.size(); ++pe) {
        const std::string& value = delivery.per_rank[pe].wanted[own_setting].second;
        const auto [entry, added] = values.try_emplace(gpus[pe], value);
        if (entry->second != value) return {};
        const std::string key =
            by_bus_id ? python_string(*gpus[pe]->bus_id) : std::to_string(gpus[pe]->index);
        if (added) lines.push_back(formatted("    {}: {},", key, python_string(value)));
    }
    lines.insert(
        lines.end(),
        {"}", "", "def bind_nics(device):",
         R"(    """Call in each worker before NVSHMEM starts, with its CUDA device number.""")",
         R"(    cuda, gpu, bus = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.create_string_buffer(32))",
         "    if cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(gpu), device):",
         R"(        raise RuntimeError(f"CUDA has no device {device}"))",
         "    cuda.cuDeviceGetPCIBusId(bus, len(bus), gpu)",
         "    key = bus.value.decode().lower()"});
    if (!by_bus_id) {
        lines.insert(
            lines.end(),
            {R"(    query = ["nvidia-smi", "-i", key, "--query-gpu=index", "--format=csv,noheader"])",
             "    key = int(subprocess.check_output(query))"});
    }
    const NicSettings& first = delivery.per_rank.front();
    lines.push_back(formatted("    os.environ[{}] = NICS[key]",
                              python_string(first.wanted[own_setting].first)));
    for (const auto& [name, value] : shared_by_all(first)) {
        lines.push_back(
            formatted("    os.environ[{}] = {}", python_string(name), python_string(value)));
    }
    for (const std::string& name : first.unwanted)
        lines.push_back(formatted("    os.environ.pop({}, None)", python_string(name)));
    return lines;
}

}  // namespace shmemtune
