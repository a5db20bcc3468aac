// A libibverbs whose devices come from FAKE_VERBS, such as "mlx5_0=i mlx5_1=ed".
// Each letter is a port: i is active InfiniBand, e active Ethernet, u active with an unspecified
// link layer, and d is down.

#include <infiniband/verbs.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <sstream>
#include <string>

#undef ibv_query_port
#undef ibv_get_device_list

namespace {

constexpr int gid_table_length = 4;

struct Device : ibv_device {
    std::string ports;
};

std::deque<Device>& devices() {
    static std::deque<Device> all = [] {
        std::deque<Device> parsed;
        std::istringstream entries(std::getenv("FAKE_VERBS"));
        for (std::string entry; entries >> entry;) {
            Device& device = parsed.emplace_back();
            entry.copy(device.name, std::min(entry.find('='), sizeof device.name - 1));
            device.ports = entry.substr(entry.find('=') + 1);
        }
        return parsed;
    }();
    return all;
}

const std::string& ports_of(const ibv_context* context) {
    return static_cast<const Device*>(context->device)->ports;
}

}  // namespace

int ibv_fork_init() {
    return 0;
}

ibv_device** ibv_get_device_list(int* count) {
    auto** list = new ibv_device*[devices().size() + 1]();
    for (std::size_t i = 0; i < devices().size(); ++i) list[i] = &devices()[i];
    if (count != nullptr) *count = static_cast<int>(devices().size());
    return list;
}

void ibv_free_device_list(ibv_device** list) {
    delete[] list;
}

const char* ibv_get_device_name(ibv_device* device) {
    return device->name;
}

ibv_context* ibv_open_device(ibv_device* device) {
    return new ibv_context{.device = device};
}

int ibv_close_device(ibv_context* context) {
    delete context;
    return 0;
}

int ibv_query_device(ibv_context* context, ibv_device_attr* attributes) {
    *attributes = {.phys_port_cnt = static_cast<uint8_t>(ports_of(context).size())};
    return 0;
}

int ibv_query_port(ibv_context* context, uint8_t port, _compat_ibv_port_attr* compatible) {
    auto* attributes = reinterpret_cast<ibv_port_attr*>(compatible);
    const char kind = ports_of(context).at(port - 1);
    attributes->state = kind == 'd' ? IBV_PORT_DOWN : IBV_PORT_ACTIVE;
    attributes->link_layer = kind == 'e'   ? IBV_LINK_LAYER_ETHERNET
                             : kind == 'u' ? IBV_LINK_LAYER_UNSPECIFIED
                                           : IBV_LINK_LAYER_INFINIBAND;
    attributes->gid_tbl_len = gid_table_length;
    return 0;
}

int ibv_query_gid(ibv_context* /*context*/, uint8_t /*port*/, int index, ibv_gid* gid) {
    *gid = {.raw = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 198, 18, 0, 1}};
    return index >= 0 && index < gid_table_length ? 0 : -1;
}

ibv_pd* ibv_alloc_pd(ibv_context* context) {
    return new ibv_pd{.context = context};
}

int ibv_dealloc_pd(ibv_pd* domain) {
    delete domain;
    return 0;
}
