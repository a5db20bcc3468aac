#include "advice/space/asked_route.h"

#include "nvshmem/effective_settings.h"

namespace shmemtune::tune {

Transport AskedRoute::transport() const {
    return ibgda ? Transport::ibgda : gdaki ? Transport::gpunetio_gdaki : host;
}

Plugins AskedRoute::loaded() const {
    return plugins::of(host) | (ibgda ? plugins::ibgda : plugins::core);
}

bool AskedRoute::is_allowed(const Job& job) const {
    return !includes(job.avoid, transport()) && !(ibgda && includes(job.avoid, host)) &&
           (job.require.empty() || includes(job.require, transport()));
}

AskedRoute route_asked_by(const Variables& settings) {
    Settings selecting;
    for (const char* name : route_variables) {
        if (settings.contains(name)) selecting.environment[name] = {value_of(settings, name)};
    }
    const EffectiveSettings read(selecting, std::nullopt);
    const Transport host = read.host_transport();
    return {host == Transport::gpunetio_gdaki ? Transport::gpunetio : host,
            read.flag(variable::enable_ibgda), read.flag(variable::enable_gdaki)};
}

}  // namespace shmemtune::tune
