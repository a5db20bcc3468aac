#include "measure/package/rank_report.h"

#include <charconv>

#include "support/file_tree.h"
#include "support/format.h"

namespace shmemtune {
namespace {

constexpr std::string_view marker = "shmemtune-rank ";
constexpr std::size_t piece_length = 400;
constexpr std::chrono::seconds tool_limit(20);

std::optional<std::int64_t> parse_counter(std::string_view text) {
    std::int64_t value = 0;
    text = trim(text);
    return std::from_chars(text.begin(), text.end(), value).ec == std::errc() ? std::optional(value)
                                                                              : std::nullopt;
}

void read_place(RankReport& report, const std::vector<std::string_view>& fields) {
    for (const std::string_view field : fields) {
        if (field.starts_with("local="))
            report.local_rank = parse_count(field.substr(6)).value_or(0);
        if (field.starts_with("host=")) report.host = field.substr(5);
        if (field.starts_with("gpu=")) report.gpu = parse_count(field.substr(4));
    }
}

/// The text stands between bars, so that no blank at its ends is lost.
std::string_view between_bars(std::string_view line) {
    const std::size_t first = line.find('|');
    const std::size_t last = line.rfind('|');
    return first < last ? line.substr(first + 1, last - first - 1) : "";
}

}  // namespace

std::vector<std::string> report_lines(const RankReport& report) {
    std::vector<std::string> lines;
    const auto add = [&](const std::string& text) {
        lines.push_back(formatted("{}{} {}", marker, report.rank, text));
    };
    add(formatted("place local={} host={} gpu={}", report.local_rank, report.host,
                  report.gpu ? std::to_string(*report.gpu) : "none"));
    for (std::size_t index = 0; index < report.gpus.size(); ++index) {
        for (const auto& [name, value] : report.gpus[index])
            add(formatted("gpu {} {} |{}|", index, name, value));
    }
    for (const auto& [port, counters] : report.counters) {
        for (const auto& [name, value] : counters)
            add(formatted("counter {} {} {}", port, name, value));
    }
    // JSON holds no raw tab, so one can stand for each line end.
    const std::string flat = join(split(report.snapshot, '\n'), "\t");
    for (std::size_t start = 0; start < flat.size(); start += piece_length)
        add(formatted("snapshot |{}|", flat.substr(start, piece_length)));
    return lines;
}

std::vector<RankReport> read_rank_reports(const std::string& output) {
    constexpr int most_gpus = 256;
    std::vector<RankReport> reports;
    std::map<int, std::size_t> latest;
    std::size_t number = 0;
    for (const std::string_view whole : split(output, '\n')) {
        ++number;
        const std::string_view line = text_after(whole, marker).value_or("");
        const auto fields = words(line, " \r");
        const auto rank = fields.size() > 2 ? parse_count(fields[0]) : std::nullopt;
        if (rank && fields[1] == "place") {
            latest[*rank] = reports.size();
            read_place(reports.emplace_back(RankReport{.rank = *rank, .line = number}), fields);
        }
        if (!rank || !latest.contains(*rank)) continue;
        RankReport& report = reports[latest[*rank]];
        if (fields[1] == "snapshot") report.snapshot += join(split(between_bars(line), '\t'), "\n");
        if (fields.size() < 5) continue;
        if (fields[1] == "counter")
            report.counters[std::string(fields[2])][std::string(fields[3])] =
                parse_counter(fields[4]).value_or(0);
        if (const int index = parse_count(fields[2]).value_or(most_gpus);
            fields[1] == "gpu" && index < most_gpus) {
            report.gpus.resize(std::max<std::size_t>(report.gpus.size(), index + 1));
            report.gpus[index][std::string(fields[3])] = between_bars(line);
        }
    }
    return reports;
}

std::vector<GpuState> query_gpus(CommandRunner& runner) {
    // Apart, since a driver refuses a whole query for one field that it does not know.
    const std::array<std::string, 3> queries{
        "index,uuid,clocks.sm,clocks.max.sm,clocks.mem,power.limit,power.default_limit,temperature."
        "gpu",
        "clocks_throttle_reasons.active",
        "clocks_event_reasons_counters.sw_power_cap,clocks_event_reasons_counters.sw_thermal_"
        "slowdown,"
        "clocks_event_reasons_counters.hw_thermal_slowdown,clocks_event_reasons_counters.hw_power_"
        "brake_slowdown"};
    std::vector<CommandLine> commands;
    for (const std::string& query : queries)
        commands.push_back({"nvidia-smi", "--query-gpu=" + query, "--format=csv,noheader,nounits"});
    const auto results = runner.run_all(commands, tool_limit);
    std::vector<GpuState> gpus;
    for (std::size_t query = 0; query < queries.size(); ++query) {
        const auto names = split(queries[query], ',');
        std::size_t index = 0;
        for (const std::string_view row : words(results[query].output, "\n")) {
            const auto cells = split(row, ',');
            if (results[query].status != 0 || cells.size() != names.size()) continue;
            gpus.resize(std::max(gpus.size(), ++index));
            for (std::size_t i = 0; i < names.size(); ++i)
                gpus[index - 1][std::string(names[i])] = trim(cells[i]);
        }
    }
    return gpus;
}

std::string_view counter_kind(std::string_view name) {
    if (name == sent_words_counter) return "traffic";
    // InfiniBand has credits in place of pause frames, and counts the time spent without them.
    if (name == "port_xmit_wait" || (contains(name, "pause") && !contains(name, "storm")))
        return "pause";
    if (is_one_of(name, {"np_cnp_sent", "rp_cnp_handled", "np_ecn_marked_roce_packets",
                         "out_of_buffer", "port_xmit_discards"}))
        return "congestion";
    if (is_one_of(name, {"roce_adp_retrans", "packet_seq_err", "out_of_sequence",
                         "duplicate_request", "local_ack_timeout_err", "rnr_nak_retry_err",
                         "implied_nak_seq_err", "port_rcv_errors", "symbol_error"})) {
        return "retransmit";
    }
    return "";
}

PortCounters read_port_counters(const std::string& root, CommandRunner& runner) {
    const FileTree tree(root);
    PortCounters counters;
    const auto note = [&](const std::string& port, std::string_view name, std::string_view text) {
        if (const auto value = parse_counter(text); value && !counter_kind(name).empty())
            counters[port][std::string(name)] = *value;
    };
    std::vector<std::string> ports;
    std::vector<CommandLine> commands;
    for (const std::string& folder : tree.glob("/sys/class/infiniband/*/ports/*")) {
        const std::string device = parent_folder(parent_folder(folder));
        const std::string port = formatted("{}:{}", base_name(device), base_name(folder));
        for (const std::string& file : tree.glob(folder + "/*counters/*")) {
            if (!counter_kind(base_name(file)).empty())
                note(port, base_name(file), tree.read(file).value_or(""));
        }
        const auto interfaces = tree.list(device + "/device/net");
        const auto position =
            static_cast<std::size_t>(parse_count(base_name(folder)).value_or(1) - 1);
        if (position >= interfaces.size()) continue;
        ports.push_back(port);
        commands.push_back({"ethtool", "-S", interfaces[position]});
    }
    const auto results = runner.run_all(commands, tool_limit);
    for (std::size_t i = 0; i < ports.size(); ++i) {
        for (const std::string_view line : words(results[i].output, "\n"))
            note(ports[i], trim(split(line, ':').front()), split(line, ':').back());
    }
    return counters;
}

}  // namespace shmemtune
