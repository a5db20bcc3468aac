#pragma once

#include <netdb.h>
#include <nvshmem.h>
#include <nvshmemx.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>
#include <string>

#include "request.h"

/// Rank 0 listens at `master`, and hands NVSHMEM's unique ID to each of the others.
inline void share_unique_id(nvshmemx_uniqueid_t& id, const std::string& master, int rank,
                            int ranks) {
    const std::size_t colon = master.rfind(':');
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    addrinfo* address = nullptr;
    if (getaddrinfo(master.substr(0, colon).c_str(), master.substr(colon + 1).c_str(), &wanted,
                    &address) != 0) {
        throw std::runtime_error("cannot resolve " + master);
    }
    bool shared = false;
    if (rank == 0) {
        const int listener = socket(address->ai_family, SOCK_STREAM, 0);
        const int on = 1;
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        shared = bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
                 listen(listener, ranks) == 0;
        for (int served = 1; shared && served < ranks; ++served) {
            const int peer = accept(listener, nullptr, nullptr);
            shared = send(peer, &id, sizeof id, MSG_NOSIGNAL) == sizeof id;
            close(peer);
        }
        close(listener);
    }
    constexpr int attempts = 12000;  // A minute.
    for (int attempt = 0; rank != 0 && !shared && attempt < attempts; ++attempt) {
        const int root = socket(address->ai_family, SOCK_STREAM, 0);
        shared = connect(root, address->ai_addr, address->ai_addrlen) == 0 &&
                 recv(root, &id, sizeof id, MSG_WAITALL) == sizeof id;
        close(root);
        if (!shared) usleep(5000);
    }
    freeaddrinfo(address);
    if (!shared) throw std::runtime_error("the ranks cannot meet at " + master);
}

/// By unique ID under shmemtune's own launcher, and otherwise as NVSHMEM's settings say.
inline void start_nvshmem() {
    const char* master = first_variable({"SHMEMTUNE_MASTER"});
    const char* rank = first_variable({"SHMEMTUNE_RANK"});
    const char* ranks = first_variable({"SHMEMTUNE_RANKS"});
    if (master == nullptr || rank == nullptr || ranks == nullptr) return nvshmem_init();

    nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
    if (std::stoi(rank) == 0 && nvshmemx_get_uniqueid(&id) != 0)
        throw std::runtime_error("NVSHMEM gives no unique ID");
    share_unique_id(id, master, std::stoi(rank), std::stoi(ranks));
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    nvshmemx_set_attr_uniqueid_args(std::stoi(rank), std::stoi(ranks), &id, &attributes);
    if (nvshmemx_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes) != 0)
        throw std::runtime_error("NVSHMEM does not start");
}
