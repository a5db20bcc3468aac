#include "evidence/readers/nic_values.h"

namespace shmemtune {
namespace {

std::optional<PortState> parse_port_state(std::string_view text) {
    for (const std::string_view word : words(text, " \t:()_")) {
        if (is_one_of(word, {"defer", "nop"})) return PortState::down;
    }
    for (const std::string_view word : words(text, " \t:()_")) {
        if (iequals(word, "initializing")) return PortState::init;
        if (const auto state = parse_name<PortState>(word)) return state;
    }
    return std::nullopt;
}

std::optional<LinkLayer> parse_link_layer(std::string_view text) {
    if (iequals(text, "IB")) return LinkLayer::infiniband;
    return parse_name<LinkLayer>(first_word(text));
}

}  // namespace

std::string device_name(std::string_view text) {
    std::string name = printable(istarts_with(text, "mlx") ? lower(text) : std::string(text));
    std::ranges::replace(name, '\n', '?');  // It would end a comment in the exports.
    return name;
}

std::optional<NicFamily> family_by_name(std::string_view name) {
    if (name.starts_with("mlx5")) return NicFamily::mlx5;
    // udev gives "rdmap" names to devices that are neither InfiniBand, RoCE nor iWARP.
    if (istarts_with(name, "efa") || istarts_with(name, "rdmap")) return NicFamily::efa;
    if (istarts_with(name, "cxi")) return NicFamily::cxi;
    for (const auto* other : {"mlx4", "bnxt", "irdma", "ionic", "erdma", "hfi", "qedr", "rxe"}) {
        if (istarts_with(name, other)) return NicFamily::other;
    }
    return std::nullopt;
}

std::optional<NicFamily> family_by_driver(std::string_view driver) {
    if (driver.empty()) return std::nullopt;
    return family_by_name(lower(driver)).value_or(NicFamily::other);
}

std::optional<NicFamily> family_by_ids(int vendor, int part) {
    constexpr int first_mlx5_part = 4113;
    if (vendor == 0x1d0f) return NicFamily::efa;
    if (vendor != 0x15b3 && vendor != 0x02c9) return NicFamily::other;
    if (part == 0) return std::nullopt;
    return part >= first_mlx5_part ? NicFamily::mlx5 : NicFamily::other;
}

std::optional<int> parse_hex(std::string_view text) {
    return parse_count(istarts_with(text, "0x") ? text.substr(2) : text, 16);
}

void learn_port_value(NodeDraft& draft, Port& port, std::string_view key, std::string_view value,
                      const EvidenceRef& evidence) {
    if (iequals(key, "state")) {
        const auto state = parse_port_state(value);
        if (state) draft.learn_hardware(port.state, *state, evidence, "a port's state");
    } else if (is_one_of(key, {"link_layer", "link layer"})) {
        const auto layer = parse_link_layer(value);
        if (layer) draft.learn_hardware(port.link_layer, *layer, evidence, "a port's link layer");
    } else if (iequals(key, "rate")) {
        const auto rate = leading_number(value);
        if (rate) draft.learn(port.rate_gbps, *rate, evidence, "a port's rate");
    } else if (is_one_of(key, {"phys_state", "phys state", "physical_state", "physical state"})) {
        const bool up = icontains(value, "LinkUp") || icontains(value, "LINK_UP");
        if (up || icontains(value, "Polling") || icontains(value, "Disabled"))
            port.has_signal.learn(up, evidence);
    } else if (is_one_of(key, {"active_mtu", "max_mtu"})) {
        if (const auto bytes = parse_count(first_word(value)))
            (iequals(key, "max_mtu") ? port.max_mtu : port.active_mtu).learn(*bytes, evidence);
    }
}

bool looks_like_gid(std::string_view text) {
    const auto allowed = [](char c) { return is_hex_digit(c) || c == ':' || c == '.'; };
    return std::ranges::all_of(text, allowed) &&
           (std::ranges::count(text, ':') == 7 || contains(text, "::"));
}

void learn_gid(Port& port, int index, std::string_view gid, const EvidenceRef& evidence) {
    constexpr int largest_table = 1024;
    const bool link_local = istarts_with(gid, "fe80");
    const bool empty = gid.find_first_not_of("0:", link_local ? 4 : 0) == std::string_view::npos;
    if (!empty && index < largest_table && looks_like_gid(gid)) {
        const bool ipv4 =
            istarts_with(gid, "0000:0000:0000:0000:0000:ffff:") || istarts_with(gid, "::ffff:");
        port.gids.try_emplace(index, Gid{!link_local, ipv4, 0, evidence});
    }
}

void learn_gid_type(Port& port, int index, std::string_view type) {
    const auto gid = port.gids.find(index);
    const std::string_view version =
        type.substr(type.size() - std::min<std::size_t>(type.size(), 2));
    if (gid != port.gids.end() && is_one_of(version, {"v1", "v2"}))
        gid->second.roce_version = version.back() - '0';
}

}  // namespace shmemtune
