// shmemtune's benchmark. `shmemtune bench` builds it against the user's NVSHMEM, starts it, and
// reads the lines that it prints; docs/report.md describes them. `tune --workload` defines
// ONLY_OPERATION as put, get or put_signal, for a quicker build with only that one's bandwidth.

#define NVSHMEMX_ENABLE_TRANSPORT_POLICY

#include <cstring>
#include <random>
#include <utility>

#include "bootstrap.h"
#include "candidates.cuh"
#ifndef ONLY_OPERATION
#include "atomics.cuh"
#include "completion.cuh"
#include "waits.cuh"
#endif

namespace {

struct Test {
    const char* name;
    void (*run)(Session&, const Request&);
    bool in_pairs = true;
};

#ifdef ONLY_OPERATION
#define QUOTED(word) #word
#define TEXT_OF(macro) QUOTED(macro)
const Test tests[] = {
    {TEXT_OF(ONLY_OPERATION) "_bw", bandwidth_test<Operation::ONLY_OPERATION>},
    {TEXT_OF(ONLY_OPERATION) "_staged_bw", staged_test<Operation::ONLY_OPERATION>},
    {"memcpy_bw", memcpy_test},
};
#else
const Test tests[] = {
    {"put_bw", bandwidth_test<Operation::put>},
    {"get_bw", bandwidth_test<Operation::get>},
    {"put_latency", latency_test<Operation::put>},
    {"get_latency", latency_test<Operation::get>},
    {"memcpy_bw", memcpy_test},
    {"p_rate", rate_test<Operation::scalar_put>},
    {"p_latency", scalar_latency_test<Operation::scalar_put>},
    {"g_latency", scalar_latency_test<Operation::scalar_get>},
    {"message_rate", rate_test<Operation::put>},
    {"put_signal_bw", bandwidth_test<Operation::put_signal>},
    {"put_signal_latency", latency_test<Operation::put_signal>},
    {"put_signal_ping_pong", ping_pong_test},
    {"atomic_latency", atomic_test<true, false>},
    {"atomic_rate", atomic_test<false, false>},
    {"fetch_latency", atomic_test<true, true>},
    {"fetch_rate", atomic_test<false, true>},
    {"quiet_cost", completion_test<Completion::quiet>},
    {"fence_cost", completion_test<Completion::fence>},
    {"flush_cost", completion_test<Completion::flush>},
    {"put_staged_bw", staged_test<Operation::put>},
    {"get_staged_bw", staged_test<Operation::get>},
    {"put_signal_staged_bw", staged_test<Operation::put_signal>},
    {"put_direct_bw", direct_test},
    {"barrier", collective_test<Collective::barrier>, false},
    {"alltoall", collective_test<Collective::alltoall>, false},
    {"allreduce", collective_test<Collective::allreduce>, false},
};
#endif

/// SHMEMTUNE_DEVICE, a bus id or a number, comes first, then `gpus=`, then the local rank.
void choose_gpu(const Request& request, int local_rank) {
    int count = 0;
    check(cudaGetDeviceCount(&count));
    const auto gpus = request.list("gpus");
    int device = gpus.empty() ? local_rank % count : std::stoi(gpus[local_rank % gpus.size()]);
    if (const char* stated = first_variable({"SHMEMTUNE_DEVICE"})) {
        device = std::atoi(stated);
        if (std::strchr(stated, ':') != nullptr) check(cudaDeviceGetByPCIBusId(&device, stated));
    }
    check(cudaSetDevice(device));
    check(cudaFree(nullptr));
}

void print_place(const Session& session, int device) {
    char host[256] = {};
    char bus_id[32] = {};
    char uuid[48] = "GPU";
    gethostname(host, sizeof host - 1);
    check(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, device));
    for (int i = 0; i < 16; ++i) {
        const bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        std::snprintf(uuid + std::strlen(uuid), 4, starts_group ? "-%02x" : "%02x",
                      static_cast<unsigned char>(session.gpu.uuid.bytes[i]));
    }
    const char* node = first_variable({"SLURMD_NODENAME"});
    say("rank" + field("pe", session.pe) + field("pes", session.pes) +
        field("host", node != nullptr ? node : host) + field("device", device) +
        field("bus", bus_id) + field("uuid", uuid) + field("gpu", session.gpu.name));
}

/// What the PEs that speak say, or 0 if none does.
std::uint64_t announce(Session& session, bool speaks, std::uint64_t value = 1) {
    auto* board = reinterpret_cast<std::uint64_t*>(session.signals.at_least(8));
    check(cudaMemset(board, 0, 8));
    session.barrier();
    for (int pe = 0; speaks && pe < session.pes; ++pe) tell_peer<<<1, 1>>>(board, value, pe);
    session.barrier();
    check(cudaMemcpy(&value, board, 8, cudaMemcpyDeviceToHost));
    return value;
}

void survey_placement(Session& session) {
    session.mapped =
        !announce(session, nvshmem_ptr(session.signals.at_least(8), session.peer) == nullptr);
    session.takes_turns = announce(session, nvshmemx_init_status() == NVSHMEM_STATUS_LIMITED_MPG);
    if (!session.takes_turns) return;
    const int local_pes = nvshmem_team_n_pes(NVSHMEMX_TEAM_NODE);
    const int leader = nvshmem_team_translate_pe(NVSHMEMX_TEAM_NODE, 0, NVSHMEM_TEAM_WORLD);
    const std::string token =
        std::to_string(announce(session, session.pe == 0, std::random_device()()));
    session.host_barrier.open("/shmemtune-" + token + "-" + std::to_string(leader),
                              session.pe == leader, local_pes, nvshmem_barrier_all);
    session.one_node = local_pes == session.pes;
}

void open(Session& session, const Request& request) {
    const char* local_rank =
        first_variable({"LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                        "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
    if (local_rank != nullptr) choose_gpu(request, std::stoi(local_rank));
    start_nvshmem();
    if (local_rank == nullptr) choose_gpu(request, nvshmem_team_my_pe(NVSHMEMX_TEAM_NODE));
    int device = 0;
    check(cudaGetDevice(&device));
    check(cudaGetDeviceProperties(&session.gpu, device));
    check(cudaMalloc(&session.tally, sizeof *session.tally));
    check(cudaEventCreate(&session.start));
    check(cudaEventCreate(&session.stop));
    session.pe = nvshmem_my_pe();
    session.pes = nvshmem_n_pes();
    session.sends = session.pe < session.pes / 2;
    session.peer = (session.pe + session.pes / 2) % session.pes;
    print_place(session, device);

    survey_placement(session);
    if (session.pe != 0) return;
    int version[3] = {};
    nvshmemx_vendor_get_version_info(version, version + 1, version + 2);
    say("fact name=format value=1");
    say("fact name=nvshmem value=" + std::to_string(version[0]) + "." + std::to_string(version[1]) +
        "." + std::to_string(version[2]));
    say("fact name=mapped" + field("value", session.mapped ? "yes" : "no"));
    if (request.is_candidate()) print_limits(session);
}

}  // namespace

int main(int argc, char** argv) {
    Session session;
    std::string stage = "start";
    try {
        const std::vector<Request> requests = parse_requests(argc, argv);
        open(session, requests.front());
        for (const Request& request : requests) {
            stage = request.test;
            const Test* test =
                std::find_if(std::begin(tests), std::end(tests),
                             [&](const Test& one) { return request.kind() == one.name; });
            if (test == std::end(tests)) throw std::runtime_error("there is no such test");
            if (session.pes < 2 || (test->in_pairs && session.pes % 2 != 0)) {
                throw std::runtime_error(
                    "it cannot run with " + std::to_string(session.pes) +
                    " PEs; a launcher and a bootstrap that do not match give 1");
            }
            if (request.is_candidate()) begin_candidate(session, request);
            test->run(session, request);
            if (request.is_candidate()) end_candidate(session, request);
        }
        session.barrier();
        for (SymmetricBuffer* buffer : {&session.source, &session.destination, &session.signals})
            buffer->release();
        nvshmem_finalize();
    } catch (const std::exception& error) {
        say("error" + field("test", stage) + field("reason", error.what()));
        // The other PEs may never join a clean-up. The launcher ends them.
        _exit(1);
    }
    say("fact name=points-" + std::to_string(session.pe) + field("value", points_printed));
    say("done" + field("pe", session.pe));
    return session.failed ? 1 : 0;
}
