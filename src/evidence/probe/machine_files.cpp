#include "evidence/probe/machine_files.h"

#include <span>

#include "evidence/readers/driver_paths.h"
#include "model/pci.h"
#include "support/format.h"

namespace shmemtune {
namespace {

/// Writes files as `PATH: CONTENT` and links as `PATH -> TARGET`.
class Listing {
public:
    explicit Listing(const FileTree& tree) : tree_(tree) {}

    void note(std::string_view key, std::string_view value) {
        text += formatted("{}: {}\n", key, value);
    }

    void file(const std::string& path) {
        const std::string content = tree_.read(path).value_or("");
        for (const std::string_view line : words(content, "\n")) note(path, trim(line));
    }

    void link(const std::string& path) {
        if (const auto target = tree_.real_path(path))
            text += formatted("{} -> {}\n", path, *target);
    }

    std::string text;

private:
    const FileTree& tree_;
};

void list_gpus(const FileTree& tree, Listing& listing) {
    const std::string folder = "/sys/bus/pci/drivers/nvidia";
    bool found = false;
    for (const std::string& name : tree.list(folder)) {
        if (!parse_bus_id(name)) continue;
        found = true;
        const std::string device = folder + "/" + name;
        listing.link(device);
        for (const auto* file : {"/numa_node", "/current_link_speed", "/current_link_width",
                                 "/max_link_speed", "/max_link_width"}) {
            listing.file(device + file);
        }
    }
    for (const std::string& path : tree.glob("/proc/driver/nvidia/gpus/*/information"))
        listing.file(path);
    if (found) return;
    listing.note(folder, "empty");
    for (const std::string& device : tree.glob("/sys/bus/pci/devices/*")) {
        if (tree.read(device + "/vendor").value_or("").starts_with("0x10de") &&
            tree.read(device + "/class").value_or("").starts_with("0x03")) {
            listing.note(device, "a GPU without the nvidia driver");
        }
    }
}

void list_port(const FileTree& tree, const std::string& port, Listing& listing) {
    for (const auto* file : {"/state", "/phys_state", "/link_layer", "/rate"})
        listing.file(port + file);
    // Each entry is a query to the driver. The used ones come first, with small gaps.
    constexpr int longest_gap = 8;
    for (int index = 0, gap = 0; gap < longest_gap; ++index) {
        const std::string path = formatted("{}/gids/{}", port, index);
        const std::string gid(trim(tree.read(path).value_or("")));
        gap = trim(gid, "0:").empty() || gid == "fe80:0000:0000:0000:0000:0000:0000:0000" ? gap + 1
                                                                                          : 0;
        if (gap > 0) continue;
        listing.note(path, gid);
        listing.file(formatted("{}/gid_attrs/types/{}", port, index));
    }
}

/// A copy of sysfs that has no /dev at all says nothing about access.
void list_verbs_node(const FileTree& tree, const std::string& device, Listing& listing) {
    if (!tree.exists("/dev")) return;
    const auto own = tree.list(device + "/infiniband_verbs");
    const std::string node = "/dev/infiniband/" + (own.empty() ? "uverbs*" : own.front());
    listing.note(device + "/infiniband_verbs",
                 node + (tree.glob(node).empty() ? " is missing" : " is present"));
}

void list_nics(const FileTree& tree, const std::string& folder, Listing& listing) {
    for (const std::string& nic : tree.glob(folder + "/*")) {
        for (const std::string& port : tree.glob(nic + "/ports/*")) list_port(tree, port, listing);
        const std::string device = nic + "/device";
        listing.link(device);
        listing.link(device + "/driver");
        for (const auto* file :
             {"/numa_node", "/vendor", "/device", "/current_link_speed", "/current_link_width"}) {
            listing.file(device + file);
        }
        if (const auto netdevs = tree.list(device + "/net"); !netdevs.empty()) {
            listing.note(device + "/net", join(netdevs, " "));
        }
        if (folder.ends_with("infiniband")) list_verbs_node(tree, device, listing);
    }
}

void list_driver(const FileTree& tree, std::span<const std::string_view> paths, Listing& listing) {
    for (const std::string_view path : paths) {
        if (tree.exists(std::string(path))) return listing.note(path, "present");
    }
    if (tree.exists("/sys/module")) listing.note(paths.front(), "missing");
}

void list_drivers(const FileTree& tree, Listing& listing) {
    list_driver(tree, peermem_paths, listing);
    list_driver(tree, gdrdrv_paths, listing);
    if (!tree.exists("/dev")) return;
    listing.note(imex_channels_path,
                 tree.list(std::string(imex_channels_path)).empty() ? "missing" : "present");
}

}  // namespace

Captures capture_machine_files(const FileTree& tree) {
    Listing listing(tree);
    list_gpus(tree, listing);
    list_nics(tree, "/sys/class/infiniband", listing);
    list_nics(tree, "/sys/class/cxi", listing);
    // A sandbox can hide all of sysfs, and then its silence proves nothing.
    if (tree.exists("/sys/class") && tree.list("/sys/class/infiniband").empty()) {
        listing.note("/sys/class/infiniband", "empty");
    }
    list_drivers(tree, listing);

    Captures captures{{"sysfs", std::move(listing.text), Capture::Kind::listing}};
    for (const auto* path :
         {"/proc/driver/nvidia/version", "/proc/driver/nvidia/params", "/proc/modules"}) {
        if (auto text = tree.read(path)) captures.push_back({path, std::move(*text)});
    }
    return captures;
}

}  // namespace shmemtune
