#include "advice/tma/refusals.h"
#include "source/raw_text.h"
#include "support/format.h"

/// Whether two grids that put or get may run at once. The text shows this only for plain cases.
namespace shmemtune::tma {
namespace {

using Nesting = WrittenStatement::Kind;
using Pieces = std::vector<std::string_view>;

bool is_default(const HostValue& stream) {
    return stream.number == 0 || stream.text.empty();
}

bool waits_for_stream(const Pieces& pieces) {
    const auto record = std::ranges::find(pieces, "cudaEventRecord");
    return std::find(record, pieces.end(), "cudaStreamWaitEvent") != pieces.end() ||
           std::ranges::any_of(pieces, [](auto piece) {
               return icontains(piece, "sync") && !icontains(piece, "async") &&
                      !piece.starts_with("nvshmem");
           });
}

/// The statement and those around it, innermost first.
std::vector<std::size_t> lineage(const LaidOutFile& file, std::size_t statement) {
    std::vector<std::size_t> all{statement};
    while (const auto parent = file.statements[all.back()].parent) all.push_back(*parent);
    return all;
}

bool are_alternatives(const LaidOutFile& file, std::size_t one, std::size_t other) {
    const std::vector<std::size_t> around = lineage(file, one);
    const auto shared = std::ranges::find_first_of(around, lineage(file, other));
    if (shared == around.end()) return false;
    const auto is = [&](Nesting kind) {
        return [&file, kind](std::size_t index) { return file.statements[index].kind == kind; };
    };
    return (is(Nesting::branch)(*shared) ||
            std::ranges::any_of(file.statements[*shared].children, is(Nesting::label))) &&
           std::none_of(shared, around.end(), is(Nesting::loop));
}

/// As in `stream = streams[i]`, or a loop over the streams.
bool changes_in_loop(const LaidOutFile& file, std::size_t launch, const Pieces& stream) {
    const auto bracket = std::ranges::find(stream, "[");
    const bool is_indexed =
        bracket != stream.end() && bracket + 1 != stream.end() && !is_digit(bracket[1][0]);
    for (const std::size_t outer : lineage(file, launch)) {
        if (file.statements[outer].kind != Nesting::loop) continue;
        const Pieces loop = code_pieces(file.statements[outer].range.in(file.text));
        if (waits_for_stream(loop)) return false;
        const auto sets_it = [&](std::string_view name, std::string_view next) {
            return name == stream[0] && (next == "=" || next == ":");
        };
        if (is_indexed || std::ranges::adjacent_find(loop, sets_it) != loop.end()) return true;
    }
    return false;
}

/// The name of the function, or of the variable that holds the lambda, if the stream is its
/// parameter.
std::string_view taker_of(const LaidOutFile& file, std::size_t launch, std::string_view stream) {
    const Pieces head = code_pieces(
        TextRange{0, file.statements[body_around(file, launch)].range.begin}.in(file.text));
    const auto opening = std::ranges::find(head.rbegin(), head.rend(), "(");
    if (std::find(head.rbegin(), opening, stream) == opening || head.rend() - opening < 2)
        return {};
    if (opening[1] != "]") return opening[1];
    const auto equals = std::find(std::find(opening, head.rend(), "["), head.rend(), "=");
    return head.rend() - equals < 2 ? "" : equals[1];
}

bool is_given_several(const LaidOutFile& file, std::string_view taker) {
    const Pieces all = code_pieces(file.text);
    std::set<std::string_view> streams;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i] != "cudaStream_t") continue;
        for (bool is_name_next = true;
             ++i < all.size() && !is_one_of(all[i], {";", ")", "(", "="});) {
            if (all[i] == "cudaStream_t") continue;
            if (is_name_next && is_letter(all[i][0])) streams.insert(all[i]);
            is_name_next = all[i] == "," || (is_name_next && !is_letter(all[i][0]));
        }
    }
    std::set<std::string_view> given;
    for (const WrittenStatement& call : file.statements) {
        if (call.callee != taker) continue;
        for (const TextRange argument : call.arguments) {
            const Pieces pieces = code_pieces(argument.in(file.text));
            if (pieces.empty() || !streams.contains(pieces[0])) continue;
            if (changes_in_loop(file, static_cast<std::size_t>(&call - file.statements.data()),
                                pieces))
                return true;
            given.insert(argument.in(file.text));
        }
    }
    return given.size() > 1;
}

bool may_overlap_itself(const LaidOutFile& file, const LaunchSite& site, std::size_t launch) {
    // The host's analysis may have followed the stream past the variable that is written here.
    const Pieces written = code_pieces(file.statements[launch].range.in(file.text));
    const auto closing = std::ranges::search_n(written, 3, ">");
    std::vector<Pieces> names{code_pieces(site.stream.text)};
    if (!closing.empty()) names.push_back({closing.begin()[-1]});
    return std::ranges::any_of(names, [&](const Pieces& stream) {
        const std::string_view taker = taker_of(file, launch, stream[0]);
        return changes_in_loop(file, launch, stream) ||
               (!taker.empty() && is_given_several(file, taker));
    });
}

bool may_overlap(const LaidOutFile& file, const LaunchSite& one, const LaunchSite& other) {
    if (one.function != other.function || (is_default(one.stream) && is_default(other.stream)))
        return false;
    const auto first = statement_at(file, one.place);
    const auto second = statement_at(file, other.place);
    if (!first || !second) return false;
    if (&one == &other) return may_overlap_itself(file, one, *first);
    // The default stream waits for every other, unless that was made not to.
    const bool has_default = is_default(one.stream) || is_default(other.stream);
    if (one.stream.text == other.stream.text ||
        (has_default && !contains(file.text, "cudaStreamNonBlocking")) ||
        are_alternatives(file, *first, *second))
        return false;
    const auto [begin, end] =
        std::minmax(file.statements[*first].range.begin, file.statements[*second].range.begin);
    return !waits_for_stream(code_pieces(TextRange{begin, end}.in(file.text)));
}

}  // namespace

void find_overlapping_grids(const Subject& subject, Obstacles& obstacles) {
    using enum ApiOperation;
    if (subject.target.nvshmem && subject.target.nvshmem->at_least({3, 8})) return;
    const std::vector<Kernel>& kernels = subject.file.source.kernels;
    for (const Kernel& ours : kernels) {
        if (!is_instance(subject.layout, ours)) continue;
        for (const Kernel& theirs : kernels) {
            if (!has_call(theirs.body, {put, get, put_signal, collective})) continue;
            for (const LaunchSite& site : ours.launches) {
                const auto rival =
                    std::ranges::find_if(theirs.launches, [&](const LaunchSite& other) {
                        return may_overlap(subject.file, site, other);
                    });
                if (rival == theirs.launches.end()) continue;
                return add_obstacle(
                    obstacles,
                    {"overlapping-grids",
                     formatted(
                         "This launch may run beside {} on another stream. In 3.7 all grids share "
                         "one table of registrations, so each would use, or end, the other's.",
                         &*rival == &site
                             ? "itself"
                             : formatted("that of line {}",
                                         std::min(site.place.line, rival->place.line))),
                     "State --nvshmem-version 3.8 or newer, or launch both on one stream.",
                     site.place.line > rival->place.line ? site.place : rival->place});
            }
        }
    }
}

}  // namespace shmemtune::tma
