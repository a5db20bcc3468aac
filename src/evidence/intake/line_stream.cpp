#include "evidence/intake/line_stream.h"

#include <array>

#include "evidence/readers/paste.h"
#include "support/file_tree.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

/// The transport collector names each command by a label.
constexpr auto collector_labels = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"gpu_inventory:", "nvidia-smi --query-gpu=index,name,pci.bus_id,compute_cap,driver_version"},
    {"gpu_topology:", "nvidia-smi topo -m"},
    {"gpu_p2p_read:", "nvidia-smi topo -p2p r"},
    {"verbs_devices:", "ibv_devinfo -l"},
    {"libfabric_providers:", "fi_info -l"},
    {"transport_related_environment:", "env"},
});

constexpr auto collector_sections = std::to_array<std::string_view>(
    {"[collector]", "[nvshmem-version]", "[nvshmem-plugins]", "[nvshmem-configuration]",
     "[gpu-pci]", "[gpu-nic-topology]", "[rdma-ports]", "[rdma-stack]", "[cuda-and-gpus]",
     "[relevant-environment]"});

bool is_known_tool(std::string_view word) {
    return is_one_of(word, {"nvidia-smi", "ibv_devinfo", "ibv_devices", "ibstat", "ibstatus",
                            "ibdev2netdev", "show_gids", "fi_info", "ucx_info", "lsmod", "cat",
                            "ls", "ulimit", "lspci", "cma_roce_tos"});
}

/// The command of a collector's `command=nvidia-smi\ topo\ -m exit_status=0`.
std::string framed_command(std::string_view text) {
    std::vector<std::string> parts;
    for (ShellWord& word : shell_words(text.substr(text.find('=') + 1))) {
        if (!contains(word.text, "status=")) parts.push_back(std::move(word.text));
    }
    return join(parts, " ");
}

}  // namespace

bool is_config_file_name(std::string_view path) {
    const std::string name = lower(base_name(path));
    return name.ends_with(".conf") && contains(name, "nvshmem");
}

LineStream::LineStream(NodeDraft& draft, std::string file, LineOrigin origin,
                       const std::vector<ReaderMaker>& own_readers)
    : draft_(draft),
      file_(std::move(file)),
      origin_(std::move(origin)),
      origin_is_fixed_(!origin_.command.empty() || !origin_.config_file.empty() ||
                       origin_.lists_files) {
    for (const ReaderMaker make : own_readers) readers_.push_back(make(draft));
    if (readers_.empty()) readers_ = make_readers(draft);
    origin_.serial = 1;
}

void LineStream::begin(std::string command, std::string config_file) {
    origin_ = {.command = std::move(command),
               .config_file = std::move(config_file),
               .serial = origin_.serial + 1};
}

void LineStream::follow_origin(std::string_view text, bool prompted) {
    const auto label = std::ranges::find_if(
        collector_labels, [&](const auto& entry) { return iequals(entry.first, text); });
    std::string_view command = trim(text, "#+*`: \t");
    if (command.starts_with("sudo ")) command = trim(command.substr(5));

    if (label != collector_labels.end()) {
        begin(std::string(label->second));
    } else if (text.starts_with('[') && text.ends_with(']') && !contains(text, " ")) {
        if (includes(collector_sections, lower(text))) draft_.recognise("NVIDIA's collector");
        begin(iequals(text, "[relevant-environment]") ? "env" : "");
    } else if (istarts_with(text, "command=")) {
        begin(framed_command(text));
    } else if (istarts_with(text, "configuration_file:")) {
        // The collector also prints files that NVSHMEM never reads.
        const std::string path(trim(*text_after(text, ":")));
        begin("", path);
        origin_.config_is_unread = path != "/etc/nvshmem.conf" && !path.ends_with("/.nvshmem.conf");
    } else if (first_word(command) == "cat" && is_config_file_name(words(command).back())) {
        begin("", std::string(words(command).back()));
    } else if (prompted || is_known_tool(first_word(command))) {
        begin(std::string(command));
    } else if (const auto rest = text_after(text, "nvidia-smi topo")) {
        begin("nvidia-smi topo" + std::string(rest->substr(0, rest->find_first_of("`:'\")"))));
    }
}

void LineStream::read(std::string_view text, std::size_t number) {
    const std::string plain = without_markdown(text);
    text = plain;
    const bool prompted = take_prompt(text);
    if (!origin_is_fixed_) follow_origin(text, prompted);
    read_clean(text, number);
}

void LineStream::read_clean(std::string_view text, std::size_t number) {
    if (text.empty()) return;
    const Line line(text, file_, number, origin_);
    for (const ReaderPtr& reader : readers_) {
        reader->read(line);
        if (reader->owns_line()) break;
    }
}

void LineStream::finish() {
    for (const ReaderPtr& reader : readers_) reader->finish();
}

}  // namespace shmemtune
