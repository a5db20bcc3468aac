#include "evidence/profile/profile.h"

#include <functional>
#include <map>

#include "evidence/profile/toml_text.h"
#include "evidence/readers/paste.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

constexpr std::size_t largest_profile = std::size_t{64} << 10;
constexpr std::int64_t largest_count = 1 << 20;

/// One `key = value`, and the readings that its value allows.
struct Entry {
    const toml::node& value;
    EvidenceRef evidence;
    std::string_view key;

    [[noreturn]] void expect(const std::string& what) const {
        throw InputError(evidence->file, evidence->line, formatted("{} must be {}", key, what));
    }

    [[nodiscard]] std::string text(const toml::node& node) const {
        if (!node.is_string()) expect("a text in quotes");
        return node.as_string()->get();
    }

    template <NamedEnum Enum>
    [[nodiscard]] Enum name(const toml::node& node) const {
        std::string spelling = text(node);
        std::ranges::replace(spelling, '_', '-');
        const auto found = parse_name<Enum>(spelling);
        const auto names = all_names<Enum>();
        if (!found)
            expect(formatted("{}, not \"{}\"", list_of({names.begin(), names.end()}, "or"),
                             text(node)));
        return *found;
    }

    [[nodiscard]] const toml::array& list() const {
        if (!value.is_array()) expect("a list in square brackets");
        return *value.as_array();
    }

    void count_into(Fact<std::int64_t>& fact, std::int64_t most = largest_count) const {
        const auto number = value.value_exact<std::int64_t>();
        if (!number || *number < 1 || *number > most)
            expect(formatted("a whole number from 1 to {}", most));
        fact = {*number, evidence};
    }

    /// 65536, or "64 KiB".
    void size_into(Fact<std::int64_t>& fact) const {
        constexpr std::int64_t largest = std::int64_t{1} << 50;
        if (!value.is_string()) return count_into(fact, largest);
        const std::string size = lower(text(value));
        const std::string_view unit = trim(std::string_view(size).substr(
            std::min(size.find_first_not_of("0123456789."), size.size())));
        const double bytes = leading_number(size).value_or(0) * bytes_in_unit(unit).value_or(0);
        if (bytes < 1 || bytes > largest) expect("a size such as 4096 or \"64 KiB\"");
        fact = {static_cast<std::int64_t>(bytes), evidence};
    }

    void into(Fact<bool>& fact) const {
        const std::string word = value.value_or(std::string());
        if (!value.is_boolean() && !is_one_of(word, {"yes", "no"}))
            expect("true, false or \"unknown\"");
        fact = {value.value_or(iequals(word, "yes")), evidence};
    }

    template <NamedEnum Enum>
    void into(Fact<Enum>& fact) const {
        fact = {name<Enum>(value), evidence};
    }

    template <NamedEnum Enum>
    void into(Fact<std::set<Enum>>& fact) const {
        std::set<Enum> members;
        for (const toml::node& item : list()) members.insert(name<Enum>(item));
        fact = {std::move(members), evidence};
    }
};

using Keys = std::map<std::string_view, std::function<void(const Entry&)>>;

Keys keys_of(Profile& profile) {
    Workload& work = profile.workload;
    const auto plain = [](auto& fact) { return [&fact](const Entry& entry) { entry.into(fact); }; };
    const auto count = [](auto& fact) {
        return [&fact](const Entry& entry) { entry.count_into(fact); };
    };
    const auto size = [](auto& fact) {
        return [&fact](const Entry& entry) { entry.size_into(fact); };
    };
    return {
        {"kernel", [&](const Entry& entry) { work.kernel = entry.text(entry.value); }},
        {"nvshmem_version",
         [&](const Entry& entry) {
             const auto version = parse_version(entry.text(entry.value));
             if (!version) entry.expect("a version such as \"3.9.1\"");
             profile.nvshmem_version = {*version, entry.evidence};
         }},
        {"prefix",
         [&](const Entry& entry) { profile.prefix = {entry.text(entry.value), entry.evidence}; }},
        {"pes", count(profile.pes)},
        {"local_pes", count(profile.local_pes)},
        {"fabric", plain(profile.fabric)},
        {"goal", plain(profile.goal)},
        {"api", plain(work.api)},
        {"operations", plain(work.operations)},
        {"features", plain(work.features)},
        {"typical_bytes", size(work.typical_bytes)},
        // No advice depends on it, but profiles that have it stay valid.
        {"min_bytes",
         [](const Entry& entry) {
             Fact<std::int64_t> unused;
             entry.size_into(unused);
         }},
        {"max_bytes", size(work.max_bytes)},
        {"ctas", count(work.ctas)},
        {"warps_per_cta", count(work.warps_per_cta)},
        {"lanes_per_warp", count(work.lanes_per_warp)},
        {"peers_per_issuer", count(work.peers_per_issuer)},
        {"max_queue_pairs", count(work.max_queue_pairs)},
        {"completion", plain(work.completion)},
        {"packed", plain(work.packed)},
        {"persistent", plain(work.persistent)},
        {"free_proxy_core", plain(work.free_proxy_core)},
        {"device_share",
         [&](const Entry& entry) {
             const double share = entry.value.value_or(-1.0);
             if (!(share >= 0 && share <= 1)) entry.expect("a number from 0 to 1");
             work.device_share = {share, entry.evidence};
         }},
        {"unknowns",
         [&](const Entry& entry) {
             for (const toml::node& item : entry.list()) work.unknowns.push_back(entry.text(item));
         }},
    };
}

struct TableReader {
    const Keys& keys;
    const std::string& file;
    std::vector<std::string_view> lines;
    std::map<std::string_view, std::size_t> lines_of_keys;

    /// Tables only group the keys.
    void read(const toml::table& table) {
        for (const auto& [key, value] : table) {
            const std::size_t line = key.source().begin.line;
            const auto known = keys.find(lower(key.str()));
            if (value.is_table() && known == keys.end()) {
                read(*value.as_table());
            } else if (known == keys.end()) {
                refuse(key.str(), line);
            } else if (const auto [first, added] = lines_of_keys.emplace(known->first, line);
                       !added) {
                throw InputError(
                    file, line,
                    formatted("{} is also set on line {}", known->first, first->second));
            } else if (!iequals(value.value_or(std::string()), "unknown")) {
                const std::string text = printable(trim(lines.at(line - 1)).substr(0, 200));
                known->second({value, cite({file, line, text, Basis::stated}), known->first});
            }
        }
    }

    [[noreturn]] void refuse(std::string_view key, std::size_t line) const {
        std::vector<std::string_view> names;
        for (const auto& entry : keys) names.push_back(entry.first);
        const auto meant = nearest(key, names);
        throw InputError(
            file, line,
            meant ? formatted("unknown key {}; did you mean {}?", key, *meant)
                  : formatted("unknown key {}; the keys are {}", key, join(names, ", ")));
    }
};

}  // namespace

Profile parse_profile(std::string_view text, const std::string& file) {
    if (text.size() > largest_profile) {
        throw InputError(
            file, 0, formatted("is over the limit of {} KiB for a profile", largest_profile >> 10));
    }
    const std::string clean = without_terminal_codes(text);
    const auto lines = split(clean, '\n');
    Profile profile;
    const toml::table table = parse_toml(clean, file);
    TableReader{keys_of(profile), file, lines}.read(table);
    return profile;
}

}  // namespace shmemtune
