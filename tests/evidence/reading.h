#pragma once

#include <gmock/gmock.h>

#include <sstream>

#include "evidence/intake/intake.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Names = std::vector<std::string>;
/// Each a name and a text.
using Files = std::vector<std::pair<std::string, std::string>>;

inline std::vector<Node> nodes_from(const Files& files) {
    Intake intake;
    for (const auto& [name, text] : files) {
        std::istringstream input(text);
        intake.read(input, name);
    }
    return intake.nodes();
}

inline Node node_from(const std::string& text, const std::string& name = "paste") {
    return nodes_from({{name, text}}).front();
}

/// The message that the text is refused with. Empty if it is read.
inline std::string refusal_of(const std::string& text) {
    try {
        node_from(text);
    } catch (const InputError& error) {
        return error.what();
    }
    return "";
}

template <typename T>
std::string name_or_mark(const Fact<T>& fact) {
    return std::string(fact.known() ? name_of(*fact) : "?");
}

/// "mlx5_0:1 ACTIVE InfiniBand" for each port, and the name alone for a NIC without one.
inline Names port_rows(const Node& node) {
    Names rows;
    for (const Nic& nic : node.nics) {
        if (nic.ports.empty()) rows.push_back(nic.name);
        for (const auto& [number, port] : nic.ports) {
            rows.push_back(formatted("{}:{} {} {}", nic.name, number, name_or_mark(port.state),
                                     name_or_mark(port.link_layer)));
        }
    }
    return rows;
}

/// "PIX SYS" for each GPU: its distance to each NIC.
inline Names distance_rows(const Node& node) {
    Names rows;
    for (const Gpu& gpu : node.gpus) {
        Names cells;
        for (const Nic& nic : node.nics) cells.push_back(name_or_mark(gpu.distance_to(nic.name)));
        rows.push_back(join(cells, " "));
    }
    return rows;
}

/// "NAME=value", with a question mark after a value that is not certain.
inline Names setting_rows(const SettingMap& settings) {
    Names rows;
    for (const auto& [name, setting] : settings)
        rows.push_back(name + "=" + setting.value + (setting.uncertain ? "?" : ""));
    return rows;
}

inline Names finding_ids(const Node& node) {
    Names ids;
    for (const Finding& finding : node.findings) ids.push_back(finding.id);
    return ids;
}

template <typename Map>
Names keys_of(const Map& map) {
    Names keys;
    for (const auto& entry : map) keys.push_back(entry.first);
    return keys;
}

inline std::string repeated(const std::string& text, std::size_t times) {
    std::string all;
    for (std::size_t i = 0; i < times; ++i) all += text;
    return all;
}

/// Each line of the text, after the prefix.
inline std::string prefixed(const std::string& prefix, const std::string& text) {
    std::string all;
    for (const std::string_view line : words(text, "\n")) all += formatted("{}{}\n", prefix, line);
    return all;
}

}  // namespace shmemtune::test
