#include "evidence/intake/intake.h"

#include <sstream>

#include "evidence/intake/fan_out.h"
#include "evidence/intake/host_headings.h"
#include "evidence/intake/line_stream.h"
#include "evidence/intake/unanswered_hosts.h"
#include "evidence/log/log_sieve.h"
#include "evidence/readers/paste.h"
#include "evidence/readers/setting_syntax.h"
#include "evidence/snapshot/snapshot.h"
#include "model/startup_log.h"
#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

constexpr std::size_t lookahead_lines = 64;
constexpr std::size_t most_streams = 3 * max_nodes;

std::vector<std::string> first_lines(LineReader& reader) {
    std::vector<std::string> lines;
    for (std::string line; lines.size() < lookahead_lines && reader.next(line);) {
        lines.push_back(line);
    }
    return lines;
}

/// Roughly, what one more copy of the draft costs.
std::size_t bytes_of(const NodeDraft& draft) {
    const std::size_t devices = draft.gpus.size() + draft.bus_gpus.size() + draft.nics.size();
    return 32 * (devices * (draft.gpus.size() + 4) + draft.node.settings.environment.size());
}

/// The host of a collector's "hostname: a" or "hostname=a". `env` prints HOSTNAME, in capitals.
std::string_view announced_host(std::string_view line) {
    line = trim(line);
    if (!line.starts_with("hostname:") && !line.starts_with("hostname=")) return "";
    const std::string_view host = trim(line.substr(9));
    return host == "unknown" || host.find_first_of(" $`") != std::string_view::npos ? "" : host;
}

}  // namespace

/// Sends each line of one input to the stream of its rank, on the nodes that it describes.
class Intake::Router {
public:
    Router(Intake& intake, std::string name, LineOrigin origin, std::string host)
        : intake_(intake),
          name_(std::move(name)),
          origin_(std::move(origin)),
          host_(std::move(host)),
          sieve_(intake.log_, name_, origin_, [this] { return recognised_lines(); }) {}

    /// `head` holds the lines that were already taken from the reader.
    void read_all(std::vector<std::string> head, LineReader& reader) {
        for (std::string& line : head) remove_terminal_codes(line);
        if (host_.empty()) prefixes_ = find_host_prefixes(head);
        for (std::size_t i = 0; i < head.size(); ++i) {
            if (sieve_.passes(head[i], i + 1)) route(head[i], i + 1);
        }
        reader.allow(max_log_bytes);
        for (std::string line; reader.next(line);) {
            remove_terminal_codes(line);
            if (sieve_.passes(line, reader.line_number())) route(line, reader.line_number());
        }
    }

    /// For a text of one host that is known to hold no prefix, prompt or log.
    void read_with(const std::vector<ReaderMaker>& makers, LineReader& reader) {
        NodeDraft& draft = draft_of(host_, 0);
        recognised_before_.try_emplace(&draft, draft.recognised_lines());
        LineStream lines(draft, name_, origin_, makers);
        for (std::string line; reader.next(line);) {
            remove_terminal_codes(line);
            lines.read_clean(trim(line), reader.line_number());
        }
        lines.finish();
    }

    void route(std::string_view line, std::size_t number) {
        if (trim(line).empty()) return;
        if (host_.empty() && headings_.read(line)) return;
        if (is_fan_out_message(line)) {
            for (const std::string& host : failed_hosts(line)) note_failure(host, line, number);
            return;
        }
        if (!headings_.hosts().empty()) return route_to_each(headings_.hosts(), line, number);
        if (prefixes_ == HostPrefixes::none && host_.empty() && runs_on_many_hosts(line))
            prefixes_ = HostPrefixes::numbered;
        const std::string prefixed_host(take_host_prefix(line, prefixes_));
        if (prefixed_host.empty() && host_.empty()) follow_prompt(line);
        if (!prefixed_host.empty() && is_connection_failure(line))
            return note_failure(prefixed_host, line, number);
        const std::string rank(take_rank_prefix(line));
        if (const auto announced = announced_host(line); !announced.empty() && host_.empty()) {
            host_of_rank_[rank] = announced;
            ranks_name_hosts_ |= !rank.empty();
        }
        const auto announced = host_of_rank_.find(rank);
        const std::string& host = !prefixed_host.empty()             ? prefixed_host
                                  : announced != host_of_rank_.end() ? announced->second
                                                                     : host_;
        if (!host.empty()) return host_stream(host, rank, number).read(line, number);
        ++intake_.common_lines_;
        stream(intake_.common_, rank, number).read(line, number);
        if (ranks_name_hosts_ && !rank.empty()) return;  // This one is about to name its own.
        share(intake_.hosts_.size() * (line.size() + 1), number);
        // A stream of their own keeps these lines from breaking up what a host printed.
        const std::string own = "all " + rank;
        for (auto& [name, draft] : intake_.hosts_) stream(draft, own, number).read(line, number);
    }

    void note_format(std::string_view format) {
        if (!host_.empty()) draft_of(host_, 0).recognise(format);
    }

    bool finish() {
        end_command();
        intake_.found_log_ |= sieve_.found_log();
        return sieve_.found_log() || recognised_lines() > 0;
    }

private:
    [[nodiscard]] std::size_t recognised_lines() const {
        std::size_t lines = 0;
        for (const auto& [draft, before] : recognised_before_)
            lines += draft->recognised_lines() - before;
        return lines;
    }

    /// What pdsh or clush runs is the origin of each host's lines, up to the next prompt.
    void follow_prompt(std::string_view line) {
        std::string command = remote_command(line);
        if (command.empty() && (command_.empty() || !take_prompt(line))) return;
        end_command();
        command_ = std::move(command);
    }

    void note_failure(const std::string& host, std::string_view line, std::size_t number) {
        NodeDraft& draft = draft_of(host, number);
        recognised_before_.try_emplace(&draft, draft.recognised_lines());
        unanswered_.note_failure(draft, Line(trim(line), name_, number, origin_));
    }

    void end_command() {
        finish_streams(nullptr);
        unanswered_.end_command();
        stream_count_ = 0;
    }

    void route_to_each(const std::vector<std::string>& hosts, std::string_view line,
                       std::size_t number) {
        share((hosts.size() - 1) * (line.size() + 1), number);
        const std::string rank(take_rank_prefix(line));
        const bool failed = is_connection_failure(line);
        for (const std::string& host : hosts) {
            if (failed) note_failure(host, line, number);
            if (!failed) host_stream(host, rank, number).read(line, number);
        }
    }

    /// What names no host is copied to each, which grows with the product of the two.
    void share(std::size_t bytes, std::size_t number) {
        intake_.shared_bytes_ += bytes;
        if (intake_.shared_bytes_ <= max_shared_bytes) return;
        throw InputError(
            name_, number,
            formatted(
                "the evidence that names no host is over the limit of {} MiB once it is copied to "
                "each of {}; shorten it, or give it first",
                max_shared_bytes >> 20, count_of(intake_.hosts_.size(), "node")));
    }

    NodeDraft& draft_of(const std::string& host, std::size_t number) {
        if (const auto found = intake_.hosts_.find(host); found != intake_.hosts_.end()) {
            return found->second;
        }
        if (intake_.hosts_.size() == max_nodes) {
            throw InputError(name_, number,
                             formatted("more than {} nodes, which is the limit", max_nodes));
        }
        finish_streams(&intake_.common_);
        share(bytes_of(intake_.common_), number);
        NodeDraft& draft = intake_.hosts_.emplace(host, intake_.common_).first->second;
        draft.node.hostname = host;
        return draft;
    }

    LineStream& stream(NodeDraft& draft, const std::string& rank, std::size_t number) {
        recognised_before_.try_emplace(&draft, draft.recognised_lines());
        auto& ranks = streams_[&draft];
        const auto [entry, added] = ranks.try_emplace(rank, draft, name_, origin_);
        if (added && ++stream_count_ > most_streams) {
            throw InputError(name_, number,
                             formatted("more than {} ranks, which is the limit", most_streams));
        }
        return entry->second;
    }

    /// For what the host itself printed.
    LineStream& host_stream(const std::string& host, const std::string& rank, std::size_t number) {
        NodeDraft& draft = draft_of(host, number);
        const std::size_t count = stream_count_;
        LineStream& lines = stream(draft, rank, number);
        if (stream_count_ == count) return lines;
        unanswered_.note_output(draft);
        if (!command_.empty()) lines.follow_command(command_);
        return lines;
    }

    /// Those of one draft, or all.
    void finish_streams(NodeDraft* only) {
        const auto [first, last] =
            only ? streams_.equal_range(only) : std::pair(streams_.begin(), streams_.end());
        for (auto entry = first; entry != last; ++entry) {
            for (auto& [rank, lines] : entry->second) lines.finish();
        }
        streams_.erase(first, last);
    }

    Intake& intake_;
    std::string name_;
    LineOrigin origin_;
    std::string host_;
    LogSieve sieve_;
    HostHeadings headings_;
    HostPrefixes prefixes_ = HostPrefixes::none;
    bool ranks_name_hosts_ = false;
    std::map<std::string, std::string> host_of_rank_;
    std::map<NodeDraft*, std::map<std::string, LineStream>> streams_;
    std::map<const NodeDraft*, std::size_t> recognised_before_;
    std::size_t stream_count_ = 0;
    std::string command_;  ///< The one that pdsh or clush is running.
    UnansweredHosts unanswered_;
};

bool Intake::read(std::istream& input, const std::string& name) {
    return read(input, name, false);
}

bool Intake::read(std::istream& input, const std::string& name, bool only_snapshot) {
    LineReader reader(input, name);
    const std::vector<std::string> head = first_lines(reader);
    if (looks_like_json(head)) {
        std::string text = join(head, "\n") + "\n";
        for (std::string line; reader.next(line);) text.append(line).push_back('\n');
        const auto captures = parse_snapshot(text, name);
        if (!captures) return !only_snapshot && read({name, text}, "");
        read(*captures, name);
        return true;
    }
    if (only_snapshot) return false;
    Router router(*this, name, {.config_file = is_config_file_name(name) ? name : ""}, "");
    router.read_all(head, reader);
    return router.finish();
}

bool Intake::read(const Capture& capture, const std::string& snapshot) {
    const std::string name = name_inside(snapshot, capture.source);
    const bool is_command = capture.kind == Capture::Kind::command;
    const bool is_config = capture.kind == Capture::Kind::config ||
                           (!is_command && is_config_file_name(capture.source));
    Router router(*this, name,
                  {.command = is_command ? capture.source : "",
                   .config_file = is_config ? capture.source : "",
                   .lists_files = capture.kind == Capture::Kind::listing,
                   .snapshot = snapshot},
                  capture.host);
    std::istringstream input(capture.text);
    LineReader reader(input, name);
    if (const auto makers = readers_of_probe_text(capture); !makers.empty()) {
        router.read_with(makers, reader);
        return router.finish();
    }
    const std::vector<std::string> head = first_lines(reader);
    if (capture.kind == Capture::Kind::text && looks_like_json(head) &&
        !lists_variables(capture.text))
        return false;
    router.read_all(head, reader);
    if (is_command && capture.status != 0)
        router.route(formatted("exit_status={}", capture.status), 0);
    // Even an empty list shows that no variable is set.
    if (is_command && capture.source == "env" && capture.status == 0) router.note_format("env");
    return router.finish();
}

std::shared_ptr<const StartupLog> Intake::log() const {
    StartupLog log = log_.log();
    return log.is_empty() ? nullptr : std::make_shared<const StartupLog>(std::move(log));
}

}  // namespace shmemtune
