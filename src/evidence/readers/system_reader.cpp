
#include "evidence/readers/reader.h"
#include "support/parse_number.h"

namespace shmemtune {
namespace {

/// The mode that the kernel's arguments ask for. Its defaults vary, so silence tells nothing.
std::optional<IommuMode> iommu_asked_for(const Line& line) {
    const auto has = [&](std::initializer_list<std::string_view> arguments) {
        return std::ranges::any_of(line.words,
                                   [&](auto word) { return is_one_of(word, arguments); });
    };
    const bool on = has({"intel_iommu=on", "amd_iommu=on", "iommu=on", "iommu.passthrough=0"});
    if (has({"iommu=off"}) || (!on && has({"intel_iommu=off", "amd_iommu=off"})))
        return IommuMode::off;
    if (has({"iommu=pt", "iommu.passthrough=1"})) return IommuMode::passthrough;
    return on ? std::optional(IommuMode::translating) : std::nullopt;
}

/// The operating system: limits, capabilities, the kernel and its arguments, and NVIDIA's services.
class SystemReader : public Reader {
public:
    explicit SystemReader(NodeDraft& draft) : Reader(draft), software_(draft.node.software) {}

    void read(const Line& line) override {
        const std::string_view command = line.origin.command;
        if (istarts_with(line.text, "max locked memory")) {
            read_limit_row(line);
        } else if (line.words.size() == 1 && command.starts_with("ulimit -")) {
            if (is_one_of(command, {"ulimit -l", "ulimit -Sl", "ulimit -Hl"}))
                learn_limit(contains(command, "H"), line.text, 1024, line);
        } else if (line.has_key("CapEff")) {
            read_capabilities(line);
        } else if (line.text.starts_with("BOOT_IMAGE=") || line.key == "/proc/cmdline" ||
                   command == "cat /proc/cmdline") {
            if (const auto mode = iommu_asked_for(line))
                draft_.node.isolation.iommu.learn(*mode, inferred_from(line.cite()));
            draft_.recognise("/proc/cmdline");
        } else if (line.has_key("Hypervisor vendor") || line.key == "/proc/cpuinfo") {
            draft_.node.virtual_machine.learn(line.value != "no hypervisor", line.cite());
            draft_.recognise("lscpu");
        } else if (line.key == "/proc/sys/kernel/osrelease") {
            learn_kernel(line.value, line);
        } else if (line.word(0) == "Linux" && line.word(3).starts_with('#')) {
            learn_kernel(line.word(2), line);
        } else {
            read_service(line);
        }
    }

private:
    /// `ulimit -a` gives one limit in KiB; /proc/PID/limits gives the soft and the hard in bytes.
    void read_limit_row(const Line& line) {
        if (line.words.back() == "bytes") {
            learn_limit(false, line.word(3), 1, line);
            learn_limit(true, line.word(4), 1, line);
        } else {
            learn_limit(contains(line.origin.command, "-H"), line.words.back(), 1024, line);
        }
    }

    void learn_limit(bool is_hard, std::string_view text, std::uint64_t unit, const Line& line) {
        const auto count =
            iequals(text, "unlimited") ? unlimited_memlock : parse_whole<std::uint64_t>(text);
        if (!count) return;
        draft_.learn(is_hard ? software_.hard_memlock_bytes : software_.memlock_bytes,
                     *count > unlimited_memlock / unit ? unlimited_memlock : *count * unit,
                     line.cite(), "the limit on locked memory");
        draft_.recognise("ulimit");
    }

    void read_capabilities(const Line& line) {
        constexpr int ipc_lock = 14;
        constexpr int sys_admin = 21;
        const auto mask = parse_whole<std::uint64_t>(line.value, 16);
        if (!mask) return;
        software_.ignores_memlock.learn((*mask >> ipc_lock & 1) != 0, line.cite());
        software_.is_administrator.learn((*mask >> sys_admin & 1) != 0, line.cite());
        draft_.recognise("capabilities");
    }

    void learn_kernel(std::string_view release, const Line& line) {
        const auto version = parse_version(release);
        if (!version) return;
        software_.kernel.learn(*version, line.cite());
        draft_.recognise("uname");
    }

    /// `systemctl status`: "* nvidia-imex.service - ...", and a few lines on, "Active: ...".
    void read_service(const Line& line) {
        const std::string_view unit = line.word(line.word(2) == "-" ? 1 : 0);
        if (unit.ends_with(".service")) {
            service_ = unit == "nvidia-fabricmanager.service" ? &software_.fabric_manager
                       : unit == "nvidia-imex.service"        ? &software_.imex_service
                                                              : nullptr;
        } else if (service_ && line.has_key("Loaded") && !istarts_with(line.value, "loaded")) {
            service_ = nullptr;  // Not installed here, so something else may run it.
        } else if (service_ && line.has_key("Active")) {
            std::exchange(service_, nullptr)
                ->learn(iequals(first_word(line.value), "active"), line.cite());
            draft_.recognise("systemctl status");
        }
    }

    Software& software_;
    Fact<bool>* service_ = nullptr;
};

}  // namespace

ReaderPtr make_system_reader(NodeDraft& draft) {
    return std::make_unique<SystemReader>(draft);
}

}  // namespace shmemtune
