#include "evidence/readers/nic_values.h"
#include "evidence/readers/reader.h"
#include "support/add_once.h"

namespace shmemtune {
namespace {

bool is_guid(std::string_view word) {
    return word.size() == 16 && std::ranges::all_of(word, is_hex_digit);
}

/// People blank out GUIDs before they post.
bool has_hidden_guid(const Line& line) {
    return line.words.size() <= 2 && line.key.empty() && family_by_name(line.word(0));
}

/// `ibv_devices` and `ibv_devinfo -l`: the devices that libibverbs sees, in its order.
class DeviceListReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        if (listing_ && read_entry(line)) return;
        // A row that was cut out or cannot be read must not pass for a device that is absent.
        is_cut_ =
            listing_ && (line.text.starts_with("..") || std::ranges::any_of(line.words, is_guid));
        finish();
        is_cut_ = false;
        const bool counted =
            istarts_with(line.word(1), "HCA") && istarts_with(line.word(2), "found");
        const bool titled = iequals(line.word(0), "device") && iequals(line.word(2), "GUID");
        expected_ = counted ? parse_count(line.word(0)) : std::nullopt;
        if (!expected_ && !titled) return;
        listing_ = DeviceListing{.evidence = line.cite()};
        draft_.recognise(titled ? "ibv_devices" : "ibv_devinfo -l");
    }

    void finish() override {
        if (!listing_) return;
        listing_->complete = expected_ ? std::ssize(listing_->names) == *expected_ : !is_cut_;
        if (!listing_->names.empty()) {
            draft_.offer(*listing_);
        } else if (listing_->complete) {
            draft_.verbs_failure = {expected_ ? "ibv_devinfo -l" : "ibv_devices",
                                    listing_->evidence};
        }
        listing_.reset();
    }

private:
    bool read_entry(const Line& line) {
        if (line.text.starts_with("--")) return true;
        const bool is_entry = expected_ ? line.words.size() == 1 && line.key.empty() &&
                                              is_letter(line.text.front()) &&
                                              std::ssize(listing_->names) < *expected_
                                        : is_guid(line.word(1)) || has_hidden_guid(line);
        if (!is_entry) return false;
        const std::string& name = draft_.nic(line.word(0), line.cite()).name;
        add_once(listing_->names, name);
        return true;
    }

    std::optional<DeviceListing> listing_;
    std::optional<int> expected_;
    bool is_cut_ = false;
};

}  // namespace

ReaderPtr make_device_list_reader(NodeDraft& draft) {
    return std::make_unique<DeviceListReader>(draft);
}

}  // namespace shmemtune
