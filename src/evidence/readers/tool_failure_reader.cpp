#include "evidence/readers/reader.h"
#include "support/process.h"

namespace shmemtune {
namespace {

bool says_any(const Line& line, std::initializer_list<std::string_view> messages) {
    return std::ranges::any_of(messages, [&](auto text) { return istarts_with(line.text, text); });
}

/// The signs that nvidia-smi or a libibverbs tool ran and failed.
class ToolFailureReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        const std::string& command = line.origin.command;
        if (says_any(line, {"Failed to get IB devices list", "No IB devices found"})) {
            record(draft_.verbs_failure, "ibv_devinfo", line);
        } else if (says_any(line, {"NVIDIA-SMI has failed", "Failed to initialize NVML",
                                   "No devices were found"})) {
            record(draft_.gpu_tool_failure, "nvidia-smi", line);
        } else if (says_any(line, {"nvidia_smi: not found"})) {
            draft_.no_gpu_on_bus = inferred_from(line.cite());
        } else if (has_failed(line) && command.starts_with("ibv_dev")) {
            record(draft_.verbs_failure, command, line);
        } else if (has_failed(line) &&
                   (command == "nvidia-smi topo -m" || icontains(command, "bus_id"))) {
            record(draft_.gpu_tool_failure, command, line);
        }
    }

private:
    static std::optional<int> exit_status(const Line& line) {
        return parse_count(trim(text_after(line.text, "exit_status").value_or(""), ":= \t"));
    }

    /// A tool that is not installed has not failed.
    static bool has_failed(const Line& line) {
        if (line.origin.command.empty()) return false;
        const auto status = exit_status(line);
        return status && status != 0 && status != CommandResult::not_found;
    }

    void record(std::optional<ToolFailure>& failure, const std::string& command, const Line& line) {
        if (!failure)
            failure = {command, line.cite(), exit_status(line) == CommandResult::timed_out};
        draft_.recognise("a tool's failure");
    }
};

}  // namespace

ReaderPtr make_tool_failure_reader(NodeDraft& draft) {
    return std::make_unique<ToolFailureReader>(draft);
}

}  // namespace shmemtune
