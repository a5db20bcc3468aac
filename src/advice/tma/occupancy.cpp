#include "advice/tma/occupancy.h"

#include "advice/kernel/launch.h"
#include "source/raw_text.h"
#include "support/add_once.h"
#include "support/format.h"

namespace shmemtune::tma {
namespace {

constexpr std::int64_t kib = 1024;
/// The driver keeps this much of an SM's shared memory for each CTA.
constexpr std::int64_t driver_bytes = kib;

struct Multiprocessor {
    std::int64_t shared_bytes;
    std::int64_t threads;
    std::int64_t ctas;
    std::int64_t fewest;  ///< In a data-centre GPU of the architecture.
    std::int64_t most;
};

Multiprocessor multiprocessor_of(const Target& target) {
    const int architecture = target.architecture.value_or(90);
    if (architecture >= 120) return {100 * kib, 1536, 24, 48, 188};
    if (architecture >= 100) return {228 * kib, 2048, 32, 132, 160};
    return {228 * kib, 2048, 32, 78, 132};
}

std::int64_t ctas_per_sm(const Multiprocessor& sm, std::optional<std::int64_t> threads,
                         std::int64_t bytes) {
    const std::int64_t in_warps = (threads.value_or(1) + 31) / 32 * 32;
    return std::min({sm.ctas, sm.threads / in_warps, sm.shared_bytes / (bytes + driver_bytes)});
}

bool waits_for_others(const std::vector<Statement>& body) {
    using enum ApiOperation;
    return std::ranges::any_of(body, [](const Statement& statement) {
        return calls(statement, {wait, barrier, sync, collective}) ||
               (statement.kind == Statement::Kind::intrinsic &&
                is_one_of(statement.name, {"grid-sync", "spin"})) ||
               waits_for_others(statement.body) || waits_for_others(statement.other);
    });
}

class LaunchScale {
public:
    LaunchScale(const Subject& subject, Donation donation, Obstacles& obstacles,
                std::vector<std::string>& unverified)
        : subject_(subject),
          sm_(multiprocessor_of(subject.target)),
          donation_(donation),
          obstacles_(obstacles),
          unverified_(unverified) {}

    Occupancy weigh(const Kernel& kernel, const LaunchSite& site, bool waits) {
        symbolic::Launch launch(kernel, &site, subject_.assumptions);
        Occupancy row{.place = site.place,
                      .threads = symbolic::volume_of(launch.block),
                      .ctas = symbolic::volume_of(launch.grid),
                      .own_bytes = kernel.static_shared_bytes + launch.shared_bytes.value_or(0),
                      .own_bytes_text = launch.shared_bytes              ? ""
                                        : site.shared_bytes.text.empty() ? "?"
                                                                         : site.shared_bytes.text,
                      .must_be_resident = site.is_cooperative || waits};
        row.ctas_per_sm_before = ctas_per_sm(sm_, row.threads, row.own_bytes);
        row.ctas_per_sm_after = 1;
        if (donation_ != Donation::all) {
            row.ctas_per_sm_after =
                ctas_per_sm(sm_, row.threads, row.own_bytes + bytes_of(donation_));
            check_room(row);
        }
        if (row.must_be_resident && row.ctas_per_sm_after > 0 && row.ctas != 0)
            check_grid(row, site);
        return row;
    }

private:
    [[nodiscard]] bool mentions(const SourcePlace& place,
                                std::initializer_list<std::string_view> names) const {
        return std::ranges::any_of(subject_.layout.uses, [&](const KernelUse& use) {
            const TextRange body =
                subject_.file.statements[body_around(subject_.file, use.statement)].range;
            const std::size_t end = subject_.file.statements[use.statement].range.end;
            const auto pieces = code_pieces(TextRange{body.begin, end}.in(subject_.file.text));
            return is_launch_at(subject_.file, use, place) &&
                   std::ranges::any_of(names, [&](auto name) { return includes(pieces, name); });
        });
    }

    void doubt(std::string text) { add_once(unverified_, std::move(text)); }

    void check_room(const Occupancy& row) {
        const std::int64_t room = sm_.shared_bytes - driver_bytes - bytes_of(donation_);
        const bool may_take_all =
            !row.own_bytes_text.empty() &&
            mentions(row.place,
                     {"cudaDevAttrMaxSharedMemoryPerBlockOptin", "sharedMemPerBlockOptin",
                      "sharedMemPerMultiprocessor", "cudaDevAttrMaxSharedMemoryPerMultiprocessor"});
        if (row.own_bytes > room || may_take_all) {
            add_obstacle(
                obstacles_,
                {"no-room",
                 may_take_all
                     ? formatted("`{}` may be all the shared memory that a CTA can have.",
                                 row.own_bytes_text)
                     : formatted("The kernel's own {} bytes of shared memory leave no room for the "
                                 "donation's {}.",
                                 row.own_bytes, bytes_of(donation_)),
                 formatted(
                     "Keep its own to {} bytes, or halve the donation with --donation minimum.",
                     room),
                 row.place});
        } else if (!row.own_bytes_text.empty()) {
            doubt(formatted("that `{}` is at most {} bytes, or the launch fails",
                            row.own_bytes_text, room - row.own_bytes));
        }
    }

    /// The 8 of `8 * sms`, in a function that asks how many there are.
    [[nodiscard]] std::int64_t stated_per_sm(const LaunchSite& site) const {
        if (!mentions(site.place, {"multiProcessorCount", "cudaDevAttrMultiProcessorCount"}))
            return 0;
        const auto factors = words(site.grid[0].text, "* ");
        if (factors.size() != 2 || !contains(site.grid[0].text, "*")) return 0;
        return parse_count(factors[0]).value_or(parse_count(factors[1]).value_or(0));
    }

    void check_grid(const Occupancy& row, const LaunchSite& site) {
        if (row.ctas_per_sm_after == row.ctas_per_sm_before) return;
        const std::int64_t most = row.ctas_per_sm_after * sm_.most;
        const bool was_resident =
            site.is_cooperative || row.ctas <= row.ctas_per_sm_before * sm_.most;
        const bool is_queried =
            std::ranges::count(subject_.layout.uses, KernelUse::Kind::grid_query,
                               &KernelUse::kind) > 0;
        if ((row.ctas > most && was_resident) || stated_per_sm(site) > row.ctas_per_sm_after) {
            add_obstacle(
                obstacles_,
                {"grid-too-large",
                 formatted(
                     "All {} CTAs must be resident at once, and with the donation an SM holds {} "
                     "of them, or {} in a GPU of {} SMs.",
                     row.ctas ? std::to_string(*row.ctas) : "`" + site.grid[0].text + "`",
                     row.ctas_per_sm_after, most, sm_.most),
                 "Take the grid from an occupancy query, make it smaller, or try --donation "
                 "minimum.",
                 row.place});
        } else if (row.ctas ? row.ctas > row.ctas_per_sm_after * sm_.fewest && was_resident
                            : !is_queried) {
            doubt(
                formatted("that the grid of line {} has at most {} CTAs for each SM, since all "
                          "must be resident at once",
                          row.place.line, row.ctas_per_sm_after));
        }
    }

    const Subject& subject_;
    const Multiprocessor sm_;
    Donation donation_;
    Obstacles& obstacles_;
    std::vector<std::string>& unverified_;
};

}  // namespace

bool can_donate_all(const Subject& subject) {
    const auto has_own = [](const Kernel& kernel) {
        return kernel.uses_dynamic_shared || contains(kernel.full_name, "<") ||
               std::ranges::any_of(kernel.launches, [](const LaunchSite& site) {
                   return site.shared_bytes.number != 0;
               });
    };
    return std::ranges::none_of(subject.layout.instances, has_own) &&
           std::ranges::none_of(subject.layout.uses, &KernelUse::is_through_variable);
}

bool has_sm_for_each_cta(const Subject& subject, const Occupancy& launch) {
    return launch.ctas > 0 && launch.ctas <= multiprocessor_of(subject.target).fewest;
}

std::vector<Occupancy> weigh_launches(const Subject& subject, Donation donation,
                                      Obstacles& obstacles, std::vector<std::string>& unverified) {
    LaunchScale scale(subject, donation, obstacles, unverified);
    if (donation == Donation::all && !can_donate_all(subject)) {
        add_obstacle(obstacles, {"cannot-donate-all",
                                 "--donation all needs a kernel that is no template, is launched "
                                 "by name, and neither uses nor is given dynamic shared memory.",
                                 "Leave --donation out.", subject.layout.place});
    }
    std::vector<Occupancy> rows;
    for (const Kernel& kernel : subject.layout.instances) {
        const bool waits =
            waits_for_others(drafted(kernel, {}, subject.file, subject.layout.body).body);
        for (const LaunchSite& site : kernel.launches) {
            const Occupancy row = scale.weigh(kernel, site, waits);
            const auto is_twin = [&](const Occupancy& other) {
                return other.place.line == row.place.line && other.own_bytes == row.own_bytes &&
                       other.threads == row.threads;
            };
            if (std::ranges::none_of(rows, is_twin)) rows.push_back(row);
        }
    }
    std::ranges::stable_sort(rows, {}, [](const Occupancy& row) { return row.place.line; });
    return rows;
}

}  // namespace shmemtune::tma
