#include <nlohmann/json.hpp>
#include <set>

#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/property.h"
#include "helpers/settings.h"
#include "nvshmem/nic_choice.h"
#include "support/format.h"

namespace shmemtune::test {
namespace {

using PortsByPe = std::vector<std::set<std::string>>;

struct Scenario {
    std::vector<std::string> rows;
    std::string kinds;
    std::vector<std::size_t> gpus;
    const char* version;
    Transport transport;
    bool deepep;
    std::string own_settings;
};

template <typename T>
T one_of(const std::vector<T>& choices) {
    return choices[pick(0, static_cast<int>(choices.size()) - 1)];
}

Scenario random_scenario() {
    Scenario scenario{.rows = std::vector<std::string>(pick(1, 6)), .kinds = "i"};
    for (int more = pick(0, 8); more > 0; --more)
        scenario.kinds += one_of<char>({'i', 'i', 'i', 'i', 'e', 'd'});
    for (std::string& row : scenario.rows) {
        while (row.size() < scenario.kinds.size())
            row += one_of<char>({'0', '1', '3', '3', '4', '4'});
    }
    for (int pes = pick(1, 6); pes > 0; --pes)
        scenario.gpus.push_back(pick(0, static_cast<int>(scenario.rows.size()) - 1));
    scenario.version = one_of<const char*>({"3.4.5", "3.5.19", "3.6.5", "3.7.2", "3.8.0", "3.9.1"});
    scenario.deepep = pick(0, 3) == 0;
    scenario.transport =
        scenario.deepep ? Transport::ibgda
                        : one_of<Transport>({Transport::ibrc, Transport::ibdevx, Transport::ibgda});
    scenario.own_settings = one_of<std::string>(
        {"", "", "", "HCA_LIST=mlx5_0", "ENABLE_NIC_PE_MAPPING=1", "ENABLE_MULTI_PORT=0",
         "ENABLE_NIC_PE_MAPPING=1 HCA_PE_MAPPING=mlx5_1:1:2", "MAX_NICS_PER_PE=1",
         "HCA_PREFIX=mlx5_1"});
    return scenario;
}

nlohmann::json advice_for(const Scenario& scenario, const char* ports) {
    std::string paste = matrix(scenario.rows) + devinfo(scenario.kinds);
    for (const auto& [name, setting] : settings_of(scenario.own_settings).environment)
        paste += formatted("export {}={}\n", name, setting.value);
    const bool ethernet =
        std::ranges::count(scenario.kinds, 'e') > std::ranges::count(scenario.kinds, 'i');
    std::string gpus = ethernet ? "--fabric roce --gpus " : "--gpus ";
    for (const std::size_t gpu : scenario.gpus) gpus += formatted("{},", gpu);
    return ask("nics", paste,
               formatted("{} --nvshmem-version {} --transport {} --ports {} {}", gpus,
                         scenario.version, name_of(scenario.transport), ports,
                         scenario.deepep ? "--app deepep" : ""))
        .json();
}

/// Built from the scenario, and not by the readers or the advice, so that it checks them too.
PluginView view_of(const Scenario& scenario) {
    PluginView view;
    for (const char kind : scenario.kinds) {
        view.ports.push_back({{formatted("mlx5_{}", view.ports.size())},
                              kind != 'd',
                              kind == 'e' ? LinkLayer::ethernet : LinkLayer::infiniband});
    }
    for (const std::string& row : scenario.rows) {
        auto& distances = view.distances.emplace_back();
        for (const char digit : row) distances.emplace_back(static_cast<Distance>(digit - '0'));
    }
    return view;
}

void follow(Settings& settings, const nlohmann::json& printed) {
    for (const auto& name : printed["unset"]) settings.environment.erase(name.get<std::string>());
    for (const auto& [name, value] : printed["exports"].items())
        settings.environment[name] = {value};
}

/// `alone` makes each process local PE 0 of a world of its own.
PortsByPe ports_under(const Scenario& scenario, const nlohmann::json& advice, bool alone) {
    const PluginView view = view_of(scenario);
    const Release modelled = release(scenario.version);
    PortsByPe ports(scenario.gpus.size());
    for (std::size_t pe = 0; pe < ports.size(); ++pe) {
        Settings settings = settings_of(scenario.own_settings);
        follow(settings, advice);
        if (advice["delivery"] == "per-rank") follow(settings, advice["per_rank"][pe]);
        const NicChoice choice =
            choose_nics(view, alone ? std::vector{scenario.gpus[pe]} : scenario.gpus,
                        scenario.transport, modelled, {settings, modelled});
        RC_ASSERT(choice.reason.empty());
        for (const std::size_t port : choice.ports[alone ? 0 : pe])
            ports[pe].insert(view.ports[port].id.hca);
    }
    return ports;
}

void expect_printed_mapping(const Scenario& scenario, const nlohmann::json& advice) {
    PortsByPe printed(scenario.gpus.size());
    for (const auto& row : advice["mapping"])
        printed[row["pe"]].insert(row["hca"].get<std::string>());
    RC_ASSERT(ports_under(scenario, advice, false) == printed);
    if (scenario.deepep) RC_ASSERT(ports_under(scenario, advice, true) == printed);
}

TEST(Delivery, OnePortEachIsAlwaysDeliveredAndTheExportsGiveThePrintedMapping) {
    std::set<std::string> kinds;
    expect_property(1000, [&] {
        const Scenario scenario = random_scenario();
        const auto advice = advice_for(scenario, "subset");
        RC_ASSERT(advice["withheld"].dump() == "null");
        expect_printed_mapping(scenario, advice);
        kinds.insert(advice["delivery"].get<std::string>());
    });
    EXPECT_EQ(kinds, (std::set<std::string>{"default", "environment", "per-rank"}));
}

TEST(Delivery, ExportsForSeveralPortsEachGiveThePrintedMapping) {
    int several = 0;
    expect_property(1000, [&] {
        const Scenario scenario = random_scenario();
        const auto advice = advice_for(scenario, "all");
        if (!advice["withheld"].is_null()) {
            RC_ASSERT(advice["exports"].empty());
            return;
        }
        expect_printed_mapping(scenario, advice);
        several += advice["mapping"].size() > scenario.gpus.size() ? 1 : 0;
    });
    EXPECT_GT(several, 50);
}

}  // namespace
}  // namespace shmemtune::test
