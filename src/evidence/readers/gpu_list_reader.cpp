#include <set>

#include "evidence/readers/gpu_values.h"
#include "evidence/readers/reader.h"
#include "support/parse_number.h"

namespace shmemtune {
namespace {

using Fields = std::map<std::string, std::string_view, std::less<>>;

constexpr std::size_t most_columns = 128;

std::vector<std::string_view> cells_of(std::string_view text) {
    const char separator = contains(text, "\t") ? '\t' : contains(text, ";") ? ';' : ',';
    auto cells = split(text, separator);
    for (std::string_view& cell : cells) cell = trim(cell, " \t,\"");
    return cells;
}

/// nvidia-smi's name for the column, however its words are joined. Empty for one that is not read.
std::string column_name(std::string_view title) {
    std::string given = lower(join(words(title, " ._-"), ""));
    if (given.starts_with("gpu")) given.erase(0, 3);
    static const std::map<std::string_view, std::string_view> names{
        {"index", "index"},
        {"name", "name"},
        {"uuid", "uuid"},
        {"busid", "pci.bus_id"},
        {"pcibusid", "pci.bus_id"},
        {"computecap", "compute_cap"},
        {"driverversion", "driver_version"},
        {"computemode", "compute_mode"},
        {"migmodecurrent", "mig.mode.current"},
        {"pcielinkgencurrent", "pcie.link.gen.current"},
        {"pcielinkgengpucurrent", "pcie.link.gen.current"},
        {"pcielinkgenmax", "pcie.link.gen.max"},
        {"pcielinkwidthcurrent", "pcie.link.width.current"},
        {"pcielinkwidthmax", "pcie.link.width.max"},
        {"fabricstate", "fabric.state"},
        {"fabricstatus", "fabric.status"},
        {"fabriccliqueid", "fabric.cliqueid"},
        {"fabricclusteruuid", "fabric.clusteruuid"}};
    const auto found = names.find(given);
    return std::string(found == names.end() ? "" : found->second);
}

bool is_header(const std::vector<std::string_view>& cells) {
    if (cells.size() < 2) return false;
    std::set<std::string> known;
    for (const std::string_view cell : cells) {
        if (!cell.empty() && is_letter(cell.front())) known.insert(column_name(cell));
    }
    known.erase("");
    // "index, name" alone could head any table.
    return known.size() >= 2 && known != std::set<std::string>{"index", "name"};
}

/// Without a header each value shows by its shape what it is.
std::string column_by_shape(std::string_view cell, std::size_t position) {
    if (parse_bus_id(cell)) return "pci.bus_id";
    if (istarts_with(cell, "GPU-")) return "uuid";
    if (position == 0 && parse_count_cell(cell)) return "index";
    if (istarts_with(cell, "NVIDIA ") || istarts_with(cell, "Tesla ")) return "name";
    const auto version = contains(cell, " ") ? std::nullopt : parse_version(cell);
    if (version && version->major >= 300 && version->major < 1000) return "driver_version";
    return version && version->major < 20 && cell.size() <= 4 ? "compute_cap" : "";
}

/// `nvidia-smi --query-gpu` as CSV, with or without its header, and `nvidia-smi -L`.
class GpuListReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        if (std::exchange(serial_, line.origin.serial) != serial_)
            start_output(line.origin.command);
        if (read_numbered_name(line)) return;
        if (columns_.size() != 1 && !contains(line.text, ",") && !contains(line.text, "\t") &&
            !contains(line.text, ";"))
            return;
        const auto cells = cells_of(line.text);
        // A row of a large matrix, and costly to try.
        if (cells.size() > most_columns) return;
        if (is_header(cells)) {
            columns_.clear();
            for (const std::string_view cell : cells) columns_.push_back(column_name(cell));
            return;
        }
        Fields fields = fields_by_header(cells);
        if (fields.empty() && cells.size() > 1) fields = fields_by_shape(cells);
        if (!fields.empty()) learn_row(fields, line);
    }

private:
    void start_output(std::string_view command) {
        columns_.clear();
        const auto query = text_after(command, "--query-gpu=");
        for (const auto title : words(first_word(query.value_or("")), ",")) {
            columns_.push_back(column_name(title));
        }
    }

    /// "GPU 0: NVIDIA H100 (UUID: GPU-...)", which environment reports also print.
    bool read_numbered_name(const Line& line) {
        const auto index =
            istarts_with(line.key, "GPU ") ? parse_count(line.key.substr(4)) : std::nullopt;
        const auto uuid = text_after(line.value, "(UUID:");
        // Without a UUID the number may be CUDA's, which need not be nvidia-smi's.
        if (!index || !uuid) return false;
        const std::string_view name = trim(line.value.substr(0, line.value.rfind('(')));
        learn_row({{"index", line.key.substr(4)}, {"name", name}, {"uuid", trim(*uuid, " )")}},
                  line);
        return true;
    }

    [[nodiscard]] Fields fields_by_header(const std::vector<std::string_view>& cells) const {
        Fields fields;
        if (cells.size() != columns_.size()) return fields;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const bool is_key = is_one_of(columns_[i], {"index", "pci.bus_id"});
            if (is_key && !parse_count_cell(cells[i]) && !parse_bus_id(cells[i])) return {};
            if (!icontains(cells[i], "N/A")) fields[columns_[i]] = cells[i];
        }
        return fields;
    }

    static Fields fields_by_shape(const std::vector<std::string_view>& cells) {
        Fields fields;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            fields.try_emplace(column_by_shape(cells[i], i), cells[i]);
        }
        const bool is_gpu = fields.contains("uuid") || fields.contains("name") ||
                            (fields.contains("index") && fields["pci.bus_id"].size() == 16);
        return is_gpu && (fields.contains("uuid") || fields.contains("pci.bus_id")) ? fields
                                                                                    : Fields();
    }

    void learn_row(Fields fields, const Line& line) {
        const auto index = parse_count_cell(fields["index"]);
        const auto bus_id = parse_bus_id(fields["pci.bus_id"]);
        if (const auto driver = fields["driver_version"]; parse_version(driver)) {
            draft_.learn(draft_.node.software.gpu_driver, std::string(driver), line.cite(),
                         "the GPU driver's version");
        } else if (!index && !bus_id) {
            return;
        }
        draft_.recognise("nvidia-smi --query-gpu");
        if (!index && !bus_id) return;

        Gpu& gpu =
            index ? draft_.gpu(*index, line.cite()) : draft_.gpu_on_bus(*bus_id, line.cite()).gpu;
        if (bus_id) draft_.learn_hardware(gpu.bus_id, *bus_id, line.cite(), "a GPU's bus id");
        for (const auto& [column, value] : fields)
            learn_gpu_value(draft_, gpu, column, value, line.cite());
        if (!fields.contains("fabric.state")) return;
        learn_fabric(draft_, gpu,
                     {fields["fabric.state"], fields["fabric.status"], fields["fabric.cliqueid"],
                      fields["fabric.clusteruuid"]},
                     line.cite());
    }

    std::vector<std::string> columns_;
    std::size_t serial_ = 0;
};

}  // namespace

ReaderPtr make_gpu_list_reader(NodeDraft& draft) {
    return std::make_unique<GpuListReader>(draft);
}

}  // namespace shmemtune
