#include "evidence/readers/reader.h"

namespace shmemtune {
namespace {

/// `fi_info`, plain or with `-l` or `--version`.
class LibfabricReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        Libfabric& libfabric = draft_.node.software.libfabric;
        const std::string title = std::exchange(title_, "");
        if (line.has_key("provider") && line.words.size() == 2) {
            provider_ = lower(line.value.substr(0, line.value.find(';')));
            if (is_well_known(provider_)) add_provider(provider_, line);
        } else if (line.has_key("fabric") && !provider_.empty()) {
            add_provider(provider_, line);  // Until here it could be any YAML file's "provider".
        } else if (line.has_key("domain") && is_one_of(provider_, {"efa", "cxi"})) {
            read_domain(line);
        } else if (line.has_key("version") && !title.empty() && parse_version(line.value)) {
            const bool asked = icontains(line.origin.command, "fi_info");
            if (!asked && !is_well_known(title)) return;
            add_provider(title, line);
            // Every build has these, so a list that reaches them was not cut to one provider.
            if (is_one_of(title, {"tcp", "sockets", "ofi_hook_noop"})) {
                libfabric.provider_inventory = line.cite();
            }
        } else if (line.words.size() == 1 && line.value.empty()) {
            title_ = lower(line.key);
        } else if ((line.has_key("libfabric") && line.words.size() == 2) ||
                   (line.has_key("pkg_config") && iequals(line.word(1), "libfabric"))) {
            const auto version = parse_version(line.words.back());
            if (!version) return;
            draft_.learn(libfabric.version, *version,
                         line.has_key("libfabric") ? line.cite() : inferred_from(line.cite()),
                         "libfabric's version");
            draft_.recognise("fi_info");
        }
    }

private:
    static bool is_well_known(std::string_view name) {
        return name.starts_with("ofi_") ||
               is_one_of(name, {"efa", "cxi", "verbs", "tcp", "udp", "sockets", "shm", "psm3"});
    }

    void add_provider(const std::string& name, const Line& line) {
        constexpr std::size_t most_providers = 64;
        auto& providers = draft_.node.software.libfabric.providers;
        if (providers.size() < most_providers) providers.try_emplace(name, line.cite());
        draft_.recognise("fi_info");
    }

    /// A domain is a device, named "cxi0" or "rdmap16s27-rdm".
    void read_domain(const Line& line) {
        const std::string_view name = line.value.substr(0, line.value.find('-'));
        if (name.empty()) return;
        draft_.learn(draft_.nic(name, line.cite()).family, *parse_name<NicFamily>(provider_),
                     line.cite(), "a NIC's kind");
    }

    std::string provider_;
    std::string title_;
};

}  // namespace

ReaderPtr make_libfabric_reader(NodeDraft& draft) {
    return std::make_unique<LibfabricReader>(draft);
}

}  // namespace shmemtune
