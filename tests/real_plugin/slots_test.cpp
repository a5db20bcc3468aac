#include "nvshmem/slots.h"

#include <gtest/gtest.h>

#include <cstdio>
#include <random>

#include "helpers/settings.h"
#include "helpers/wheels.h"
#include "support/format.h"
#include "support/process.h"

namespace shmemtune::test {
namespace {

constexpr int cases_per_release = 400;

/// A made-up node and settings, for both the fake libibverbs and our model.
struct Scenario {
    std::vector<std::string> devices;
    std::vector<PluginPort> ports;
    Variables environment;
};

class Generator {
public:
    Scenario next() {
        scenario_ = {};
        add_devices();
        maybe(75, "NVSHMEM_ENABLE_NIC_PE_MAPPING",
              one_of({"1", "1", "1", "true", "off", "0", "no", "False"}));
        maybe(35, "NVSHMEM_HCA_LIST", hca_list());
        maybe(60, "NVSHMEM_HCA_PE_MAPPING", hca_list());
        maybe(15, "NVSHMEM_HCA_PREFIX",
              one_of({"mlx5", "^mlx5", "ibp", "_1", "^bond", "mlx5,ibp", ""}));
        // With no sysfs to search, the plugin finds a GID for an Ethernet port only by its index.
        maybe(80, "NVSHMEM_IB_GID_INDEX", "0");
        return scenario_;
    }

private:
    std::size_t below(std::size_t bound) { return random_() % bound; }
    std::string one_of(const std::vector<std::string>& choices) {
        return choices[below(choices.size())];
    }

    void maybe(std::size_t percent, const std::string& name, const std::string& value) {
        if (below(100) < percent) scenario_.environment[name] = value;
    }

    void add_devices() {
        std::vector<std::string> names{"mlx5_0",      "mlx5_1",  "mlx5_2", "mlx5_10",
                                       "mlx5_bond_0", "ibp24s0", "smi0"};
        for (std::size_t count = 2 + below(5); count > 0; --count) {
            const std::string name = one_of(names);
            std::erase(names, name);
            const std::string kinds =
                one_of({"i", "i", "i", "i", "e", "e", "d", "u", "ii", "di", "ie"});
            scenario_.devices.push_back(name);
            scenario_.environment["FAKE_VERBS"] += formatted("{}={} ", name, kinds);
            for (int port = 1; const char kind : kinds) {
                const LinkLayer layer = kind == 'e'   ? LinkLayer::ethernet
                                        : kind == 'u' ? LinkLayer::other
                                                      : LinkLayer::infiniband;
                scenario_.ports.push_back({{name, port++}, kind != 'd', layer, true, kind == 'e'});
            }
        }
    }

    /// Short enough never to pass 32 slots, which overflows an array in the older plugins.
    std::string hca_list() {
        std::vector<std::string> entries(below(6));
        for (std::string& entry : entries) {
            entry = below(10) > 0 ? one_of(scenario_.devices)
                                  : one_of({"mlx5", "MLX5_0", " mlx5_1", "=mlx5_0", "^mlx5_1", ""});
            entry += one_of({"", "", ":1", ":1", ":2", ":1:1", ":1:1", ":1:2", ":2:3", ":1:0",
                             "::2", ":x", ":1:"});
        }
        return (below(6) == 0 ? "^" : "") + join(entries, ",");
    }

    std::mt19937 random_{20261225};
    Scenario scenario_;
};

std::vector<std::string> slots_of_plugin(const Scenario& scenario, const std::string& site,
                                         int major) {
    Variables environment = scenario.environment;
    environment.insert({{"LD_LIBRARY_PATH", FAKE_VERBS_DIR},
                        {"NVSHMEM_DEBUG", "INFO"},
                        {"NVSHMEM_DISABLE_DATA_DIRECT", "1"}});
    const std::string plugin =
        formatted("{}/nvidia/nvshmem/lib/nvshmem_transport_ibrc.so.{}", site, major);
    const CommandResult result =
        SystemCommandRunner(environment)
            .run_all({{LOAD_PLUGIN_PATH, plugin, std::to_string(major)}}, std::chrono::seconds(20))
            .front();
    EXPECT_EQ(result.status, 0) << result.output;
    std::vector<std::string> slots;
    for (const std::string_view line : words(result.output, "\n")) {
        const auto slot = text_after(line, "Ordered list of devices for assignment - idx=");
        if (!slot) continue;
        const auto number_after = [&](const char* key) {
            return static_cast<int>(*leading_number(*text_after(*slot, key)));
        };
        slots.push_back(
            PortId{scenario.devices.at(number_after("device id=")), number_after("port_num=")}
                .text());
    }
    return slots;
}

std::vector<std::string> slots_of_model(const Scenario& scenario, const Release& modelled) {
    Settings settings;
    for (const auto& [name, value] : scenario.environment) settings.environment[name] = {value};
    std::vector<std::string> slots;
    for (const std::size_t port :
         build_slots(scenario.ports, Transport::ibrc, modelled, {settings, modelled}).ports) {
        slots.push_back(scenario.ports[port].id.text());
    }
    return slots;
}

class RealPlugin : public testing::TestWithParam<const char*> {};

TEST_P(RealPlugin, ListsTheSlotsThatTheModelGives) {
    const std::string site = wheel_site(GetParam());
    if (site.empty()) GTEST_SKIP() << "the wheel is not installed; scripts/test installs it";
    const Release modelled = release(GetParam());
    Generator generator;
    int with_slots = 0;
    for (int i = 0; i < cases_per_release; ++i) {
        const Scenario scenario = generator.next();
        const auto expected = slots_of_plugin(scenario, site, *modelled.plugin_major());
        ASSERT_EQ(slots_of_model(scenario, modelled), expected)
            << testing::PrintToString(scenario.environment);
        with_slots += expected.empty() ? 0 : 1;
    }
    EXPECT_GT(with_slots, cases_per_release / 2);
    std::printf("NVSHMEM %s: %d settings agree, %d of them with slots\n", GetParam(),
                cases_per_release, with_slots);
}

INSTANTIATE_TEST_SUITE_P(Wheels, RealPlugin,
                         testing::Values("3.4.5", "3.5.19", "3.6.5", "3.7.0", "3.7.2", "3.8.0",
                                         "3.9.1"));

}  // namespace
}  // namespace shmemtune::test
