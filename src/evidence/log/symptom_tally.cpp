#include "evidence/log/symptom_tally.h"

#include "evidence/log/launcher_prefix.h"
#include "nvshmem/faults/fault.h"
#include "support/file_tree.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_lines = 12;
constexpr std::size_t most_values = 64;
constexpr std::size_t longest_value = 500;
constexpr std::size_t most_ranks = 1 << 16;

// Taking a line apart costs several times as much as finding its message. Past this many lines of
// one fault, only some are, to learn their ranks.
constexpr std::size_t flood_lines = 100'000;
constexpr std::size_t sample_step = 61;

/// That of a debug line, or pdsh's prefix, or the address in Ray's.
std::string_view host_of(const LogLine& line) {
    const std::string_view tag = line.source;
    if (!line.host.empty() || tag.empty()) return line.host;
    if (is_letter(tag.front())) return tag.substr(0, tag.find_first_of("[("));
    const std::size_t address = tag.find(" ip=");
    if (address == std::string_view::npos) return "";
    return tag.substr(address + 4, tag.find(')', address) - address - 4);
}

template <typename Strings>
bool add_new(Strings& strings, std::string_view text, std::size_t most) {
    text = text.substr(0, longest_value);
    if (strings.size() == most || includes(strings, text)) return false;
    strings.emplace_back(text);
    return true;
}

}  // namespace

std::optional<Transport> plugin_in(std::string_view file) {
    constexpr std::string_view library = "nvshmem_transport_";
    std::string_view name = base_name(file);
    if (name.starts_with(library)) name.remove_prefix(library.size());
    name = name.substr(0, name.find('.'));
    return parse_name<Transport>(name.substr(0, name.find('_')));
}

bool SymptomTally::is_flooded() const {
    return lines_ > flood_lines;
}

std::optional<Transport> SymptomTally::add(std::size_t fault, LogEntry& entry,
                                           const PatternMatch& match) {
    auto found = std::ranges::find(tallies_, fault, [](const Tally& t) { return t.symptom.fault; });
    if (found == tallies_.end()) found = tallies_.insert(found, Tally{{fault}});
    auto& [symptom, wordings, ranks] = *found;
    ++lines_;
    symptom.count += split_repeat_mark(entry.raw()).count;
    if (add_new(wordings, entry.raw().substr(match.begin, match.end - match.begin), most_lines))
        symptom.lines.push_back(entry.cite());
    if (symptom.values.size() < match.value_count) symptom.values.resize(match.value_count);
    for (std::size_t i = 0; i < match.value_count; ++i)
        add_new(symptom.values[i], trim(match.values.at(i)), most_values);

    symptom.ranks_are_sampled = symptom.count > flood_lines;
    if (symptom.ranks_are_sampled && symptom.count % sample_step != 0) return std::nullopt;
    const LogLine& line = entry.line();
    const auto plugin = plugin_in(line.file);
    if (plugin) symptom.plugins.insert(*plugin);
    if ((line.source.empty() && !line.pid) || ranks.size() == most_ranks) return plugin;
    const std::size_t rank = line.pid ? std::hash<std::string_view>()(line.host) + *line.pid
                                      : std::hash<std::string>()(line.source);
    if (!ranks.insert(rank).second) return plugin;
    symptom.ranks = ranks.size();
    if (const std::string_view host = host_of(line); !host.empty())
        symptom.hosts.emplace(host.substr(0, longest_value));
    return plugin;
}

void SymptomTally::conclude(StartupLog& log) const {
    Citations aftermath;
    for (const Tally& tally : tallies_) {
        log.symptoms.push_back(tally.symptom);
        const Fault& fault = *all_faults()[tally.symptom.fault];
        if (fault.effect > Effect::lacks_network) continue;
        Citations& list = fault.effect != Effect::stops_job ? log.lost_transports
                          : fault.role == Role::aftermath   ? aftermath
                                                            : log.fatal_errors;
        std::ranges::copy(tally.symptom.lines, std::back_inserter(list));
    }
    const auto number = [](const EvidenceRef& evidence) { return evidence->line; };
    for (Citations* list : {&log.lost_transports, &log.fatal_errors, &aftermath})
        std::ranges::stable_sort(*list, {}, number);
    std::ranges::copy(aftermath, std::back_inserter(log.fatal_errors));
    // One line can show two faults.
    std::unordered_set<EvidenceRef> seen;
    std::erase_if(log.fatal_errors, [&](const auto& line) { return !seen.insert(line).second; });
}

}  // namespace shmemtune
