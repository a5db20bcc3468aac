#include "evidence/readers/driver_paths.h"
#include "evidence/readers/nic_values.h"
#include "evidence/readers/reader.h"
#include "support/file_tree.h"

namespace shmemtune {
namespace {

/// A line that says `PATH: CONTENT`, as `grep -r .` prints it, or `PATH -> TARGET`.
struct Entry {
    std::string_view device;
    std::string_view file;  ///< Below the device's folder.
    std::string_view value;
};

std::optional<Entry> entry_under(std::string_view folder, std::string_view text) {
    if (!text.starts_with(folder)) return std::nullopt;
    text.remove_prefix(folder.size());
    const std::string_view device = text.substr(0, text.find_first_of("/ "));
    text = trim(text.substr(device.size()), "/");
    const std::size_t end = std::min(text.find_first_of(": "), text.size());
    const std::string_view value = trim(text.substr(end), ": \t");
    return Entry{device, text.substr(0, end),
                 value.starts_with("->") ? trim(value.substr(2)) : value};
}

PciPlace place_at(std::string_view path, const Line& line) {
    PciPlace place{.sysfs_path = std::string(path), .evidence = line.cite()};
    const std::string folder = parent_folder(path);
    for (const std::string_view part : words(folder, "/")) {
        if (!place.ancestors.empty() || part.starts_with("pci")) place.ancestors.emplace_back(part);
    }
    return place;
}

void set_numa_node(std::optional<PciPlace>& place, std::string_view value) {
    if (place) place->numa_node = parse_count(value).value_or(-1);
}

/// The files of sysfs and procfs that the probe gathers.
class SysfsReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        if (!line.text.starts_with('/')) return;
        if (line.text == "/sys/class/infiniband: empty") {
            draft_.node.no_rdma = line.cite();
        } else if (line.text == "/sys/bus/pci/drivers/nvidia: empty") {
            draft_.no_gpu_on_bus = line.cite();
        } else if (line.text.ends_with(": a GPU without the nvidia driver")) {
            draft_.gpu_without_driver = line.cite();
        } else if (Fact<bool>* fact = presence_shown_by(line.key)) {
            const bool present = line.value == "present";
            if (!present && line.value != "missing") return;
            fact->learn(present, present ? line.cite() : inferred_from(line.cite()));
        } else if (const auto nic = entry_under("/sys/class/infiniband/", line.text)) {
            if (!read_nic(*nic, line)) return;
        } else if (const auto cxi = entry_under("/sys/class/cxi/", line.text)) {
            if (!read_nic(*cxi, line)) return;
        } else if (const auto gpu = entry_under("/sys/bus/pci/drivers/nvidia/", line.text)) {
            read_gpu(*gpu, line);
        } else if (const auto about = entry_under("/proc/driver/nvidia/gpus/", line.text)) {
            read_gpu(*about, line);
        } else {
            return;
        }
        draft_.recognise("sysfs");
    }

private:
    /// Null for a path whose presence tells nothing.
    Fact<bool>* presence_shown_by(std::string_view path) {
        Software& software = draft_.node.software;
        if (includes(peermem_paths, path)) return &software.peermem;
        if (includes(gdrdrv_paths, path)) return &software.gdrdrv;
        return path == imex_channels_path ? &software.imex_channel : nullptr;
    }

    bool read_nic(const Entry& entry, const Line& line) {
        if (entry.file.empty() || entry.value.empty() ||
            entry.device.find_first_of("*:") != std::string_view::npos)
            return false;
        Nic& nic = draft_.nic(entry.device, line.cite());
        const auto parts = split(entry.file, '/');
        if (parts[0] == "ports" && parts.size() > 2 && parse_count(parts[1])) {
            Port& port = draft_.port(nic, *parse_count(parts[1]), line.cite());
            learn_port_value(draft_, port, parts[2], entry.value, line.cite());
            if (parts[2] == "gids") {
                learn_gid(port, parse_count(parts.back()).value_or(0), entry.value, line.cite());
            }
        } else if (entry.file == "device") {
            nic.place = place_at(entry.value, line);
            if (const auto bus_id = parse_bus_id(base_name(entry.value))) {
                draft_.learn_hardware(nic.bus_id, *bus_id, line.cite(), "a NIC's bus id");
            }
        } else if (entry.file == "device/numa_node") {
            set_numa_node(nic.place, entry.value);
        } else if (entry.file == "device/driver") {
            const auto family = family_by_driver(base_name(entry.value));
            if (family) draft_.learn(nic.family, *family, line.cite(), "a NIC's kind");
        } else if (entry.file == "device/net") {
            // The folder does not say which of several interfaces belongs to which port.
            if (nic.ports.size() != 1 || words(entry.value).size() != 1) return true;
            std::string& netdev = nic.ports.begin()->second.netdev;
            if (netdev.empty()) netdev = entry.value;
        } else if (entry.file == "device/infiniband_verbs") {
            nic.openable.learn(entry.value.ends_with("is present"), inferred_from(line.cite()));
        }
        return true;
    }

    void read_gpu(const Entry& entry, const Line& line) {
        const auto bus_id = parse_bus_id(entry.device);
        if (!bus_id) return;
        Gpu& gpu = draft_.gpu_on_bus(*bus_id, line.cite()).gpu;
        if (entry.file.empty() && entry.value.starts_with('/')) {
            gpu.place = place_at(entry.value, line);
        } else if (entry.file == "numa_node") {
            set_numa_node(gpu.place, entry.value);
        } else if (const auto model = text_after(entry.value, "Model:")) {
            gpu.name.learn(std::string(trim(*model)), line.cite());
        }
    }
};

}  // namespace

ReaderPtr make_sysfs_reader(NodeDraft& draft) {
    return std::make_unique<SysfsReader>(draft);
}

}  // namespace shmemtune
