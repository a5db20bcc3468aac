#include "evidence/intake/intake.h"

#include <set>
#include <sstream>

#include "evidence/intake/assemble.h"
#include "evidence/intake/line_stream.h"
#include "evidence/intake/paste.h"
#include "evidence/snapshot/snapshot.h"
#include "support/error.h"
#include "support/format.h"
#include "support/line_reader.h"

namespace shmemtune {
namespace {

constexpr std::size_t lookahead_lines = 64;
constexpr std::size_t most_streams = 2 * max_nodes;

std::vector<std::string> first_lines(LineReader& reader) {
    std::vector<std::string> lines;
    for (std::string line; lines.size() < lookahead_lines && reader.next(line);) {
        lines.push_back(without_terminal_codes(line));
    }
    return lines;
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
    Router(Intake& intake, std::string name, Origin origin, std::string host)
        : intake_(intake),
          name_(std::move(name)),
          origin_(std::move(origin)),
          host_(std::move(host)) {}

    /// `head` holds the lines that were already taken from the reader.
    void read_all(const std::vector<std::string>& head, LineReader& reader) {
        by_host_ = host_.empty() && has_host_prefixes(head);
        for (std::size_t i = 0; i < head.size(); ++i) route(head[i], i + 1);
        for (std::string line; reader.next(line);) {
            route(without_terminal_codes(line), reader.line_number());
        }
    }

    void route(std::string_view line, std::size_t number) {
        const std::string prefixed_host(by_host_ ? take_host_prefix(line) : "");
        const std::string rank(take_rank_prefix(line));
        if (const auto announced = announced_host(line); !announced.empty() && host_.empty()) {
            host_of_rank_[rank] = announced;
        }
        const auto announced = host_of_rank_.find(rank);
        const std::string& host = !prefixed_host.empty()             ? prefixed_host
                                  : announced != host_of_rank_.end() ? announced->second
                                                                     : host_;
        if (!host.empty()) return stream(draft_of(host, number), rank, number).read(line, number);
        stream(intake_.common_, rank, number).read(line, number);
        // Between lines that name their hosts stands only the command that printed them.
        if (by_host_) return;
        for (auto& [name, draft] : intake_.hosts_) stream(draft, rank, number).read(line, number);
    }

    bool finish() {
        finish_streams(nullptr);
        return std::ranges::any_of(recognised_before_, [](const auto& entry) {
            return entry.first->recognised_lines() > entry.second;
        });
    }

private:
    NodeDraft& draft_of(const std::string& host, std::size_t number) {
        if (const auto found = intake_.hosts_.find(host); found != intake_.hosts_.end()) {
            return found->second;
        }
        if (intake_.hosts_.size() == max_nodes) {
            throw InputError(name_, number,
                             formatted("more than {} nodes, which is the limit", max_nodes));
        }
        finish_streams(&intake_.common_);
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
    Origin origin_;
    std::string host_;
    bool by_host_ = false;
    std::map<std::string, std::string> host_of_rank_;
    std::map<NodeDraft*, std::map<std::string, LineStream>> streams_;
    std::map<const NodeDraft*, std::size_t> recognised_before_;
    std::size_t stream_count_ = 0;
};

bool Intake::read(std::istream& input, const std::string& name) {
    LineReader reader(input, name);
    const std::vector<std::string> head = first_lines(reader);
    if (looks_like_json(head)) {
        std::string text = join(head, "\n") + "\n";
        for (std::string line; reader.next(line);) text += without_terminal_codes(line) + "\n";
        const auto captures = parse_snapshot(text, name);
        if (!captures) return false;
        for (const Capture& capture : *captures) read(capture, name);
        return true;
    }
    Router router(*this, name, {.config_file = is_config_file_name(name) ? name : ""}, "");
    router.read_all(head, reader);
    return router.finish();
}

bool Intake::read(const Capture& capture, const std::string& container) {
    const std::string name =
        container.empty() ? capture.source : formatted("{}[{}]", container, capture.source);
    const bool is_command = capture.kind == Capture::Kind::command;
    const bool is_config = capture.kind == Capture::Kind::config ||
                           (!is_command && is_config_file_name(capture.source));
    Router router(*this, name, {is_command ? capture.source : "", is_config ? capture.source : ""},
                  capture.host);
    std::istringstream input(capture.text);
    LineReader reader(input, name);
    router.read_all(first_lines(reader), reader);
    if (is_command && capture.status != 0)
        router.route(formatted("exit_status={}", capture.status), 0);
    return router.finish();
}

std::vector<Node> Intake::nodes() const {
    std::vector<Node> nodes;
    for (const auto& [host, draft] : hosts_) nodes.push_back(assemble(draft));
    if (nodes.empty()) nodes.push_back(assemble(common_));
    std::ranges::sort(nodes, natural_less, &Node::hostname);

    const auto domain_of = [](const Node& node) {
        return node.gpus.empty() ? "" : node.gpus.front().nvlink_domain.value_or("");
    };
    std::map<std::string, int> members;
    for (const Node& node : nodes) ++members[domain_of(node)];
    for (Node& node : nodes) {
        if (!domain_of(node).empty()) node.nodes_in_nvlink_domain = members[domain_of(node)];
    }
    return nodes;
}

}  // namespace shmemtune
