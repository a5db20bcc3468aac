#include "nvshmem/queue_pairs.h"

#include "nvshmem/variables.h"
#include "support/format.h"

namespace shmemtune {

std::optional<QueuePairs> count_queue_pairs(Transport transport, Transport host,
                                            std::optional<int> pes,
                                            const EffectiveSettings& settings) {
    if (!uses_verbs(transport)) return std::nullopt;
    const auto setting = [&](const char* name, long unset) {
        return std::max(0L, settings.number(name, unset));
    };
    const auto at_scale = [&](std::int64_t per_pe, std::int64_t fixed) {
        return pes ? std::optional(per_pe * *pes + fixed) : std::nullopt;
    };
    if (transport == Transport::ibrc || transport == Transport::ibdevx) {
        const long per_peer = setting(variable::proxy_rc_count, 1) + 1;
        return QueuePairs{formatted("{} x T RC", per_peer), at_scale(per_peer, 0)};
    }
    if (transport != Transport::ibgda) {
        const bool gdaki = transport == Transport::gpunetio_gdaki;
        const long per_peer = setting(variable::gpunetio_cpu_rc_count, 2) +
                              (gdaki ? setting(variable::gpunetio_gpu_rc_count, 2) : 0);
        return QueuePairs{formatted("about {} x T RC", per_peer), at_scale(per_peer, 0)};
    }
    const long per_peer = setting(variable::ibgda_rc_count, 2);
    const long initiators = setting(variable::ibgda_dci_count, 1);
    const long dc = initiators + setting(variable::ibgda_dct_count, 2);
    QueuePairs own{formatted("{} x (T-1) RC + {} DC{}", per_peer, dc,
                             initiators == 0 ? " (and initiators by SM count, not counted)" : ""),
                   at_scale(per_peer, dc - per_peer)};
    if (const auto beside = count_queue_pairs(host, Transport::none, pes, settings)) {
        own.formula += formatted(" + {} in {}", beside->formula, name_of(host));
        if (pes) *own.count += *beside->count;
    }
    return own;
}

}  // namespace shmemtune
