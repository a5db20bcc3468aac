#include "evidence/readers/nic_values.h"
#include "evidence/readers/reader.h"
#include "support/add_once.h"

namespace shmemtune {
namespace {

std::string_view unquoted(std::string_view word) {
    return trim(word, "'\"`\xe2\x80\x98\x99\x9c\x9d");  // Word processors curl the quotes.
}

/// ibv_devinfo, ibstat, ibstatus and the transport collector: a device, then `key: value` lines.
class PortBlockReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        if (std::exchange(serial_, line.origin.serial) != serial_) finish();
        if (start_device(line) || !nic_ || line.key.empty()) return;
        if (!start_port(line) && !read_port_value(line)) read_device_value(line);
    }

    void finish() override {
        nic_ = nullptr;
        if (!listing_.names.empty()) draft_.offer(std::exchange(listing_, {}));
    }

private:
    /// "ibv_devinfo -d mlx5_0", "ibstat mlx5_0".
    static bool asks_about_one(std::string_view command) {
        const auto parts = words(command);
        return parts.size() > 1 && parts[0].starts_with("ib") && parts[0] != "ibdev2netdev" &&
               !contains(command, "|") &&
               std::ranges::any_of(parts.begin() + 1, parts.end(), [](std::string_view part) {
                   return !part.starts_with('-') || part.starts_with("--ib-dev");
               });
    }

    bool start_device(const Line& line) {
        if (line.has_key("hca_id") && !line.value.empty()) {
            open(first_word(line.value), "ibv_devinfo", line);
            if (listing_.names.empty()) {
                const bool all = is_one_of(line.origin.command, {"ibv_devinfo", "ibv_devinfo -v"});
                listing_ = {{}, line.cite(), all};
            }
            add_once(listing_.names, nic_->name);
        } else if (is_one_of(line.word(0), {"CA", "CA:"}) && line.words.size() == 2 &&
                   !unquoted(line.word(1)).empty() && unquoted(line.word(1)) != line.word(1)) {
            open(unquoted(line.word(1)), "ibstat", line);
        } else if (iequals(line.word(0), "Infiniband") && iequals(line.word(1), "device") &&
                   parse_count(line.word(4))) {
            open(unquoted(line.word(2)), "ibstatus", line);
            select_port(*parse_count(line.word(4)), line);
        } else if (line.has_key("rdma_device") && istarts_with(line.value, "none visible")) {
            draft_.node.no_rdma = line.cite();
            draft_.recognise("NVIDIA's collector");
        } else if (line.has_key("rdma_device") && !line.value.empty()) {
            open(first_word(line.value), "NVIDIA's collector", line);
        } else {
            return false;
        }
        return true;
    }

    void open(std::string_view name, std::string_view format, const Line& line) {
        draft_.node.port_listing_is_partial |= asks_about_one(line.origin.command);
        nic_ = &draft_.nic(name, line.cite());
        block_ = {};
        draft_.recognise(format);
    }

    void select_port(int number, const Line& line) {
        block_.port = &draft_.port(*nic_, number, line.cite());
        block_.port_number = number;
        block_.has_state = false;
        if (!block_.netdev.empty()) block_.port->netdev = block_.netdev;
    }

    bool start_port(const Line& line) {
        const auto number = line.has_key("port") ? parse_count(line.value)
                            : istarts_with(line.key, "Port ")
                                ? parse_count(trim(line.key.substr(5)))
                                : std::nullopt;
        if (!number) return false;
        constexpr int highest_port = 255;
        if (*number > highest_port) {
            nic_ = nullptr;  // A TCP port, so some other text has begun.
        } else {
            select_port(*number, line);
            block_.numbers_ports = true;
        }
        return true;
    }

    bool read_port_value(const Line& line) {
        const bool is_state = line.has_key("state");
        if (is_state || is_one_of(line.key, {"link_layer", "link layer", "rate", "active_mtu"})) {
            // Output that went through grep has lost its port numbers.
            const bool next = is_state && block_.has_state && !block_.numbers_ports &&
                              (icontains(line.value, "active") || icontains(line.value, "down"));
            if (!block_.port || next) select_port(block_.port_number + 1, line);
            block_.has_state |= is_state;
            learn_port_value(draft_, *block_.port, line.key, line.value, line.cite());
        } else if (block_.port && (istarts_with(line.key, "phys") || line.has_key("max_mtu"))) {
            learn_port_value(draft_, *block_.port, line.key, line.value, line.cite());
        } else if (block_.port && istarts_with(line.key, "GID[")) {
            const int index = parse_count(trim(line.key.substr(4), " ]")).value_or(0);
            learn_gid(*block_.port, index, trim(first_word(line.value), ","), line.cite());
            learn_gid_type(*block_.port, index, line.value);
        } else if (line.has_key("active_width")) {
            block_.lanes = leading_number(line.value).value_or(0);
        } else if (block_.port && line.has_key("active_speed")) {
            const double rate = block_.lanes * leading_number(line.value).value_or(0);
            if (rate > 0) block_.port->rate_gbps.learn(rate, inferred_from(line.cite()));
        } else {
            return false;
        }
        return true;
    }

    void read_device_value(const Line& line) {
        std::optional<NicFamily> family;
        if (is_one_of(line.key, {"vendor_id", "vendor"})) {
            block_.vendor = parse_hex(line.value);
        } else if (block_.vendor && line.has_key("vendor_part_id")) {
            family = family_by_ids(*block_.vendor, learn_part(line.value, line));
        } else if (line.has_key("CA type") && istarts_with(line.value, "MT")) {
            family = family_by_ids(0x15b3, learn_part(line.value.substr(2), line));
        } else if (is_one_of(line.key, {"fw_ver", "Firmware version"}) && !line.value.empty()) {
            nic_->firmware.learn(std::string(line.value), line.cite());
        } else if (line.has_key("driver") && !block_.port) {
            family = family_by_driver(line.value);
        } else if (line.has_key("netdev")) {
            block_.netdev = line.value;
        } else if (const auto bus_id = parse_bus_id(line.value);
                   bus_id && line.has_key("pci_device")) {
            draft_.learn_hardware(nic_->bus_id, *bus_id, line.cite(), "a NIC's bus id");
        }
        if (family) draft_.learn(nic_->family, *family, line.cite(), "a NIC's kind");
    }

    /// 0 where it cannot be read.
    int learn_part(std::string_view text, const Line& line) {
        const int part = parse_count(text).value_or(0);
        if (part > 0) nic_->part.learn(part, line.cite());
        return part;
    }

    struct Block {
        Port* port = nullptr;
        int port_number = 0;
        bool numbers_ports = false;
        bool has_state = false;
        double lanes = 0;
        std::optional<int> vendor;
        std::string netdev;
    };

    Nic* nic_ = nullptr;
    Block block_;
    DeviceListing listing_;
    std::size_t serial_ = 0;
};

}  // namespace

ReaderPtr make_port_block_reader(NodeDraft& draft) {
    return std::make_unique<PortBlockReader>(draft);
}

}  // namespace shmemtune
