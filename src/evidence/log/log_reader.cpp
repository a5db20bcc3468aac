#include "evidence/log/log_reader.h"

#include "evidence/log/launcher_prefix.h"
#include "evidence/log/process_evidence.h"
#include "evidence/log/reach_evidence.h"
#include "evidence/log/symptom_tally.h"
#include "evidence/log/transport_evidence.h"
#include "evidence/readers/paste.h"
#include "nvshmem/faults/fault.h"
#include "support/file_tree.h"
#include "support/line_reader.h"

namespace shmemtune {
namespace {

bool is_transport_code(std::string_view file) {
    if (contains(file, "/host/")) return false;
    return contains(file, "modules/transport/") || plugin_in(file) ||
           base_name(file).starts_with("transport_");
}

/// A status is printed apart from its message, so another rank can come between the two.
bool lost_its_message(std::string_view rest) {
    if (contains(rest, " status: ")) return true;
    rest = split_repeat_mark(rest).text;
    return rest.ends_with(')') || std::ranges::none_of(rest, is_letter);
}

}  // namespace

class LogReader::State {
public:
    Kind read(LogEntry entry, const std::string& file);
    [[nodiscard]] StartupLog conclude() const;

private:
    [[nodiscard]] LogMeaning meaning_of(const PatternMatch& match) const {
        return signatures_.by_pattern[match.pattern].meaning;
    }
    void drop_overlaps();
    void read_fault(std::size_t fault, LogEntry& entry, const PatternMatch& match);
    void read_unknown(LogMeaning shape, LogEntry& entry, const PatternMatch& match);

    const Signatures& signatures_ = log_signatures();
    const std::size_t unknown_warning_ = fault_index("warning-unknown");
    const std::size_t unknown_error_ = fault_index("error-unknown");
    const std::size_t unknown_transport_error_ = fault_index("transport-error-unknown");
    PatternSet::Search search_;
    std::vector<std::string> files_;
    bool has_debug_lines_ = false;
    TransportEvidence transports_;
    ProcessEvidence processes_;
    ReachEvidence reach_;
    SymptomTally symptoms_;
};

/// A line can hold the messages of several ranks, but one stretch of text is one fact, one fault.
void LogReader::State::drop_overlaps() {
    auto& matches = search_.matches;
    for (auto match = matches.begin(); match != matches.end();) {
        const LogMeaning meaning = meaning_of(*match);
        const auto is_rival = [&](const PatternMatch& other) {
            return other.begin < match->end && match->begin < other.end &&
                   (meaning_of(other) == LogMeaning::fault) == (meaning == LogMeaning::fault);
        };
        const bool loses =
            meaning <= LogMeaning::fault && std::any_of(matches.begin(), match, is_rival);
        match = loses ? matches.erase(match) : match + 1;
    }
}

void LogReader::State::read_fault(std::size_t fault, LogEntry& entry, const PatternMatch& match) {
    const auto plugin = symptoms_.add(fault, entry, match);
    if (all_faults()[fault]->effect <= Effect::lacks_network) transports_.note_complaint(plugin);
}

void LogReader::State::read_unknown(LogMeaning shape, LogEntry& entry, const PatternMatch& match) {
    const PatternMatch message{.begin = match.begin, .end = entry.raw().size()};
    if (shape == LogMeaning::warning_line) symptoms_.add(unknown_warning_, entry, message);
    if (shape != LogMeaning::status_line) return;
    const std::string_view file = source_file_in(entry.raw().substr(0, match.begin + 1));
    if (file.empty()) return;
    const bool in_transport = is_transport_code(file);
    if (in_transport && lost_its_message(match.values[0])) return;
    read_fault(in_transport ? unknown_transport_error_ : unknown_error_, entry, message);
}

LogReader::Kind LogReader::State::read(LogEntry entry, const std::string& file) {
    using enum LogMeaning;
    signatures_.patterns.find(entry.raw(), search_);
    if (search_.matches.empty()) return Kind::foreign;
    const LogMeaning first = meaning_of(search_.matches.front());
    if (first == quotation || first == tool_start) return Kind::tool_start;
    if (first == srun_pmi) transports_.read(first, entry, search_.matches.front());
    if (first == of_nccl || first == srun_pmi) return Kind::foreign;
    if (first == source_line &&
        source_file_in(entry.raw().substr(search_.matches.front().begin)).empty())
        return Kind::foreign;
    // These make most of a large log, and nobody types them.
    const bool is_bulk = first == peer_reach || first == nic_used || first == info_line ||
                         first == source_line || symptoms_.is_flooded();
    if (!is_bulk && entry.line().is_typed) return Kind::foreign;

    drop_overlaps();
    bool has_fault = false;
    bool is_own = false;
    for (const PatternMatch& match : search_.matches) {
        const auto& [meaning, fault_at] = signatures_.by_pattern[match.pattern];
        if (meaning < pe_of_process) {
            transports_.read(meaning, entry, match);
        } else if (meaning < mapped_peers) {
            processes_.read(meaning, entry, match);
        } else if (meaning < fault) {
            reach_.read(meaning, entry, match);
        } else if (meaning == fault) {
            read_fault(fault_at, entry, match);
        } else if (!has_fault) {
            read_unknown(meaning, entry, match);
        }
        has_fault |= meaning == fault;
        has_debug_lines_ |= meaning == info_line;
        is_own |= meaning > fault && meaning != tool_start;
    }
    if (files_.empty() || files_.back() != file) files_.push_back(file);
    return is_own ? Kind::own : Kind::shared;
}

StartupLog LogReader::State::conclude() const {
    StartupLog log = transports_.conclude();
    log.files = files_;
    log.has_debug_lines = has_debug_lines_;
    processes_.conclude(log);
    reach_.conclude(log);
    symptoms_.conclude(log);
    return log;
}

LogReader::LogReader() = default;
LogReader::LogReader(LogReader&& other) noexcept = default;
LogReader& LogReader::operator=(LogReader&& other) noexcept = default;
LogReader::~LogReader() = default;

LogReader::Kind LogReader::read(std::string_view line, const std::string& file,
                                std::size_t number) {
    if (!state_) state_ = std::make_unique<State>();
    return state_->read({line, file, number}, file);
}

StartupLog LogReader::log() const {
    return state_ ? state_->conclude() : StartupLog();
}

StartupLog read_startup_log(std::istream& input, const std::string& name) {
    LineReader lines(input, name);
    LogReader reader;
    for (std::string line; lines.next(line);) {
        remove_terminal_codes(line);
        reader.read(line, name, lines.line_number());
    }
    return reader.log();
}

}  // namespace shmemtune
