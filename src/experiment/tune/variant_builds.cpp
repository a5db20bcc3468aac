#include "experiment/tune/variant_builds.h"

#include "experiment/paired/ruling.h"
#include "experiment/tune/commands.h"
#include "experiment/tune/products.h"
#include "support/format.h"

namespace shmemtune::tune {
namespace {

std::string products_of_build(int number) {
    return formatted("products of build {}", number);
}

}  // namespace

VariantBuilds::VariantBuilds(const ProgramRequest& request, Ledger& ledger, RunHistory& history)
    : request_(request),
      ledger_(ledger),
      history_(history),
      shares_product_(!launch_tells_builds_apart(request)) {}

Candidate VariantBuilds::variant_of(std::size_t entrant) const {
    return build_variant(request_, history_.entrants[entrant].candidate);
}

bool VariantBuilds::is_needed(std::size_t entrant) const {
    if (request_.build.empty()) return false;
    const Candidate variant = variant_of(entrant);
    if (last_ == variant) return false;
    const auto built = built_.find(variant);
    if (built == built_.end() || shares_product_) return true;
    return !are_intact(read_marks(ledger_.decided(products_of_build(built->second)).value_or("")));
}

bool VariantBuilds::build(std::size_t entrant) {
    const Candidate& candidate = history_.entrants[entrant].candidate;
    const std::string launch = launch_command(request_, candidate);
    const std::string commands =
        formatted("{} ; {}", launch, build_arm(request_, candidate, "").command);
    const auto look = [&] {
        return files_around(commands, request_.folder, ledger_.journal().folder());
    };
    const FileMarks before = look();
    last_.reset();
    if (!run_build(entrant)) return false;
    last_ = variant_of(entrant);
    FileMarks products = written_since(before, look());
    // A program of the variant's own does not need the files from which it was linked.
    const FileMarks launched = files_named_in(launch, request_.folder);
    const auto is_launched = [&](const auto& file) { return launched.contains(file.first); };
    const auto is_intermediate = [&](const auto& file) {
        return !is_launched(file) && !contains(file.first, ".so");
    };
    if (std::ranges::any_of(products, is_launched)) std::erase_if(products, is_intermediate);
    ledger_.decide(products_of_build(history_.builds), marks_text(products));
    return true;
}

void VariantBuilds::recall(std::size_t entrant) {
    run_build(entrant);
}

bool VariantBuilds::run_build(std::size_t entrant) {
    const Arm arm =
        build_arm(request_, history_.entrants[entrant].candidate, entrant_name(entrant));
    const ArmOutput output = ledger_.run(arm, purpose, build_limit);
    ++history_.builds;
    history_.build_seconds += output.seconds;
    if (ledger_.was_stopped()) return false;
    const Candidate variant = variant_of(entrant);
    if (!output.failure().empty()) {
        failed_[variant] = {LossCause::build,
                            formatted("failed to build: {}", build_failure(output)), output.log};
        history_.entrants[entrant].out = failed_[variant];
        return false;
    }
    if (built_.contains(variant) && built_.size() > 1) ++rebuilds_;
    built_[variant] = history_.builds;
    return true;
}

std::optional<Elimination> VariantBuilds::failure_of(const Candidate& candidate) const {
    if (failed_.empty()) return std::nullopt;
    const auto found = failed_.find(build_variant(request_, candidate));
    return found == failed_.end() ? std::nullopt : std::optional(found->second);
}

bool VariantBuilds::wrote_nothing() const {
    return built_.size() > 1 && std::ranges::all_of(built_, [&](const auto& built) {
               return built.second == 1 || ledger_.decided(products_of_build(built.second)) == "";
           });
}

}  // namespace shmemtune::tune
