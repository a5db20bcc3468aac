#include "evidence/readers/nic_values.h"
#include "evidence/readers/reader.h"
#include "support/add_once.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

std::string_view word_after(const Line& line, std::string_view name) {
    for (std::size_t i = 0; i < line.words.size(); ++i) {
        if (iequals(line.words[i], name)) return line.word(i + 1);
    }
    return "";
}

/// The formats with a line for each port: ibdev2netdev, rdma link, show_gids, ip link,
/// cma_roce_tos and two collectors.
class PortRowReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        if (includes(line.words, "==>")) {
            read_ibdev2netdev(line);
        } else if (!word_after(line, "physical_state").empty()) {
            read_rdma_link(line);
        } else if (istarts_with(line.text, "hca=")) {
            read_collector_row(line);
        } else if (looks_like_gid(line.word(3))) {
            read_show_gids(line);
        } else if (line.word(2) == "mtu" || line.word(3) == "mtu") {
            read_interface(line);
        } else if (line.words.size() == 1 && line.origin.command.starts_with("cma_roce_tos")) {
            read_rdma_cm_tos(line);
        } else if (iequals(line.text, "ports_found=0")) {
            draft_.node.no_rdma = line.cite();
            draft_.recognise("NVIDIA's collector");
        }
    }

    void finish() override {
        if (!links_.names.empty()) draft_.offer(std::exchange(links_, {}));
    }

private:
    /// "mlx5_0 port 1 ==> ib0 (Up)". With -v, a bus id comes first and the state before the arrow.
    void read_ibdev2netdev(const Line& line) {
        const auto bus_id = parse_bus_id(line.word(0));
        const std::size_t arrow = std::ranges::find(line.words, "==>") - line.words.begin();
        std::size_t at = arrow;
        while (at > 0 && !iequals(line.word(at), "port")) --at;
        const auto number = parse_count(line.word(at + 1));
        if (at == 0 || !number) return;

        Nic& nic = draft_.nic(line.word(bus_id ? 1 : at - 1), line.cite());
        Port& port = draft_.port(nic, *number, line.cite());
        draft_.recognise("ibdev2netdev");
        if (bus_id) draft_.learn_hardware(nic.bus_id, *bus_id, line.cite(), "a NIC's bus id");
        if (at + 2 < arrow) learn_port_value(draft_, port, "state", line.word(at + 2), line.cite());

        port.netdev = line.word(arrow + 1);
        if (port.netdev.empty() || port.netdev.starts_with('(')) return;
        const bool ipoib = istarts_with(port.netdev, "ib");
        const EvidenceRef inferred = inferred_from(line.cite());
        draft_.learn_hardware(port.link_layer, ipoib ? LinkLayer::infiniband : LinkLayer::ethernet,
                              inferred, "a port's link layer");
        // An IPoIB interface that is down says nothing of the port under it.
        const bool up = iequals(line.word(arrow + 2), "(Up)");
        if (up || (!ipoib && iequals(line.word(arrow + 2), "(Down)"))) {
            draft_.learn_hardware(port.state, up ? PortState::active : PortState::down, inferred,
                                  "a port's state");
        }
    }

    /// "link mlx5_0/1 ... state ACTIVE physical_state LINK_UP", or "1/1: mlx5_0/1: ..." of old.
    void read_rdma_link(const Line& line) {
        const bool has_lead = iequals(line.word(0), "link") || is_digit(line.text.front());
        const auto id = split(trim(line.word(has_lead ? 1 : 0), ":"), '/');
        const auto number = id.size() == 2 ? parse_count(id[1]) : std::nullopt;
        if (!number || id[0].empty()) return;
        Nic& nic = draft_.nic(id[0], line.cite());
        Port& port = draft_.port(nic, *number, line.cite());
        draft_.recognise("rdma link");
        learn_port_value(draft_, port, "state", word_after(line, "state"), line.cite());
        learn_port_value(draft_, port, "physical_state", word_after(line, "physical_state"),
                         line.cite());
        if (const auto netdev = word_after(line, "netdev"); !netdev.empty()) port.netdev = netdev;
        if (!word_after(line, "lid").empty()) {
            learn_port_value(draft_, port, "link_layer", "InfiniBand", line.cite());
        } else if (!nic.is_libfabric_only()) {
            learn_port_value(draft_, port, "link_layer", "Ethernet", inferred_from(line.cite()));
        }
        // The kernel's order, which libibverbs usually follows.
        if (links_.names.empty()) links_.evidence = inferred_from(line.cite());
        add_once(links_.names, nic.name);
    }

    void read_collector_row(const Line& line) {
        std::map<std::string, std::string> values;
        for (const ShellWord& word : shell_words(line.text)) {
            const std::size_t equals = word.text.find('=');
            values[lower(word.text.substr(0, equals))] = word.text.substr(equals + 1);
        }
        const auto number = parse_count(values["port"]);
        if (!number || values["hca"].empty()) return;
        Nic& nic = draft_.nic(values["hca"], line.cite());
        Port& port = draft_.port(nic, *number, line.cite());
        draft_.recognise("NVIDIA's collector");
        // A trimmed or retyped row can have lost the backslash in "state=4:\ ACTIVE".
        if (values["state"].ends_with(':'))
            values["state"] = word_after(line, "state=" + values["state"]);
        for (const auto& [key, value] : values)
            learn_port_value(draft_, port, key, value, line.cite());
        if (const auto bus_id = parse_bus_id(values["pci"])) {
            draft_.learn_hardware(nic.bus_id, *bus_id, line.cite(), "a NIC's bus id");
        }
        if (!is_one_of(values["netdev"], {"", "none"})) port.netdev = values["netdev"];
    }

    void read_show_gids(const Line& line) {
        const auto number = parse_count(line.word(1));
        const auto index = parse_count(line.word(2));
        if (!number || !index) return;
        Port& port = draft_.port(draft_.nic(line.word(0), line.cite()), *number, line.cite());
        draft_.recognise("show_gids");
        learn_gid(port, *index, line.word(3), line.cite());
        const std::size_t type = is_one_of(line.word(4), {"v1", "v2"}) ? 4 : 5;
        learn_gid_type(port, *index, line.word(type));
        if (port.netdev.empty()) port.netdev = line.word(type + 1);
        if (iequals(line.word(4), "v2") || iequals(line.word(5), "v2")) {
            learn_port_value(draft_, port, "link_layer", "Ethernet", inferred_from(line.cite()));
        }
    }

    /// "2: eth0: <UP> mtu 9000", from `ip link` or `ifconfig`. The number may have gone as a
    /// rank's.
    void read_interface(const Line& line) {
        const std::size_t at = line.word(2) == "mtu" ? 2 : 3;
        const std::string_view name = line.word(at - 2);
        const auto mtu = parse_count(line.word(at + 1));
        if (!mtu || !name.ends_with(':') || !line.word(at - 1).ends_with('>')) return;
        draft_.recognise("ip link");
        if (draft_.interface_mtus.size() > 8 * max_ports) return;
        draft_.interface_mtus[std::string(name.substr(0, name.find_first_of("@:")))].learn(
            *mtu, line.cite());
    }

    /// `cma_roce_tos -d mlx5_0 [-p 1]` prints the number alone.
    void read_rdma_cm_tos(const Line& line) {
        const auto option = [&](const char* flag) {
            return first_word(text_after(line.origin.command, flag).value_or(""));
        };
        const auto tos = parse_count(line.text);
        if (!tos || option(" -d ").empty() || contains(option(" -d "), "$")) return;
        Nic& nic = draft_.nic(option(" -d "), line.cite());
        draft_.port(nic, parse_count(option(" -p ")).value_or(1), line.cite())
            .rdma_cm_tos.learn(*tos, line.cite());
        draft_.recognise("cma_roce_tos");
    }

    DeviceListing links_;
};

}  // namespace

ReaderPtr make_port_row_reader(NodeDraft& draft) {
    return std::make_unique<PortRowReader>(draft);
}

}  // namespace shmemtune
