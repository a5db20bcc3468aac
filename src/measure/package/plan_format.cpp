#include "measure/package/plan_format.h"

#include "support/error.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/stored_json.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::string_view plain_schema = "shmemtune/package/1";
/// A reader of the first would merge the variants into one curve, so it must refuse this one.
constexpr std::string_view variants_schema = "shmemtune/package/2";

/// Twice the launches that `bench` will plan. Assessing them takes quadratic time.
constexpr std::size_t most_plan_entries = 10'000;

StoredJson json_of(const Step& step) {
    return {{"name", step.name},
            {"role", name_of(step.role)},
            {"run", step.run},
            {"tests", step.tests},
            {"program", name_of(step.launch.kind)},
            {"nodes", step.launch.placement.nodes},
            {"pes_per_node", step.launch.placement.pes_per_node},
            {"arguments", step.launch.program},
            {"variables", step.launch.variables},
            {"command", step.command},
            {"missing", step.missing}};
}

void write_variants(StoredJson& json, const Plan& plan) {
    json.update({{"rounds", plan.rounds}, {"seed", plan.seed}});
    for (const VariedFactor& factor : plan.factors)
        json["factors"].push_back({{"name", factor.name}, {"levels", factor.levels}});
    for (const PackageVariant& variant : plan.variants) {
        json["variants"].push_back({{"name", variant.name},
                                    {"levels", variant.levels},
                                    {"build", variant.build},
                                    {"settings", variant.settings}});
    }
}

StoredJson json_of(const Plan& plan) {
    StoredJson json{{"schema", plan.variants.empty() ? plain_schema : variants_schema},
                    {"created", plan.created},
                    {"selection", plan.selection},
                    {"launcher", plan.launcher},
                    {"dry_run", plan.dry_run},
                    {"inherited", plan.inherited},
                    {"requested_transport", plan.requested_transport},
                    {"build", plan.build},
                    {"unavailable", plan.unavailable},
                    {"stopped", plan.stopped},
                    {"rails", StoredJson::array()}};
    if (plan.request) {
        json["request"] = {{"flags", plan.request->flags},
                           {"perftest_arguments", plan.request->perftest_arguments}};
    }
    if (!plan.variants.empty()) write_variants(json, plan);
    json["stages"] = StoredJson::array();
    for (const Rail& rail : plan.rails) {
        StoredJson& ends = json["rails"].emplace_back();
        for (const RailEnd& end : rail)
            ends.push_back(
                {{"gpu", end.gpu},
                 {"hca", end.port.hca},
                 {"port", end.port.port},
                 {"rate_gbps", end.rate_gbps ? StoredJson(*end.rate_gbps) : StoredJson()}});
    }
    for (const Stage& stage : plan.stages) {
        StoredJson steps = StoredJson::array();
        for (const Step& step : stage.steps) {
            steps.push_back(json_of(step));
            if (plan.variants.empty()) continue;
            steps.back().update({{"variant", step.variant},
                                 {"round", step.round},
                                 {"follows_break", step.follows_break}});
        }
        json["stages"].push_back({{"name", stage.name},
                                  {"nodes", stage.placement.nodes},
                                  {"pes_per_node", stage.placement.pes_per_node},
                                  {"steps", std::move(steps)}});
    }
    return json;
}

/// Names become paths, which must stay inside the package.
std::string file_name_in(const StoredJson& json) {
    std::string name = json.at("name");
    if (name.empty() || name.starts_with('.') || contains(name, "/"))
        throw std::invalid_argument("'" + name + "' cannot name a file");
    return name;
}

Placement placement_in(const StoredJson& json) {
    constexpr int most = 1 << 15;
    const Placement placement{json.at("nodes"), json.at("pes_per_node")};
    if (std::min(placement.nodes, placement.pes_per_node) < 1 ||
        std::max(placement.nodes, placement.pes_per_node) > most)
        throw std::invalid_argument("a placement is out of range");
    return placement;
}

void read_variants(Plan& plan, const StoredJson& json) {
    plan.rounds = json.at("rounds");
    plan.seed = json.at("seed");
    std::size_t cells = 1;
    for (const StoredJson& factor : json.at("factors")) {
        plan.factors.push_back({factor.at("name"), factor.at("levels")});
        cells = std::min(cells * plan.factors.back().levels.size(), most_variants + 1);
    }
    for (const StoredJson& variant : json.at("variants")) {
        plan.variants.push_back({variant.at("name"), variant.at("levels"), variant.at("build"),
                                 variant.at("settings")});
        for (const VariedFactor& factor : plan.factors) {
            if (!includes(factor.levels, value_of(plan.variants.back().levels, factor.name)))
                throw std::invalid_argument("a variant has no level of " + factor.name);
        }
    }
    if (cells < 2 || cells > most_variants || cells != plan.variants.size() || plan.rounds < 1 ||
        plan.rounds > most_rounds)
        throw std::invalid_argument("its variants or rounds are out of range");
}

void read_place_in_rounds(Step& step, const Plan& plan, const StoredJson& json) {
    step.variant = json.at("variant");
    step.round = json.at("round");
    step.follows_break = json.at("follows_break");
    if (step.variant >= plan.variants.size() || step.round > plan.rounds ||
        step.round < (step.role == Step::Role::measure ? 1 : 0))
        throw std::invalid_argument(step.name + " is of no variant or round");
}

void check_entries(const StoredJson& json) {
    std::size_t steps = 0;
    for (const StoredJson& stage : json.at("stages")) steps += stage.at("steps").size();
    if (std::max({steps, json.at("stages").size(), json.at("rails").size()}) > most_plan_entries) {
        throw std::invalid_argument(formatted(
            "it has more than {} steps, stages or rails, which is the limit", most_plan_entries));
    }
}

Plan plan_in(const StoredJson& json) {
    check_entries(json);
    Plan plan{json.at("created"), json.at("selection"),  json.at("launcher"),
              json.at("dry_run"), json.at("inherited"),  json.at("requested_transport"),
              json.at("build"),   json.at("unavailable")};
    plan.stopped = json.at("stopped");
    if (json.contains("request")) {
        const StoredJson& request = json.at("request");
        plan.request = StoredRequest{request.at("flags"), request.at("perftest_arguments")};
        for (const auto& [flag, values] : plan.request->flags) {
            if (values.empty()) throw std::invalid_argument(flag + " has no value");
        }
    }
    if (json.at("schema").get<std::string>() == variants_schema) read_variants(plan, json);
    for (const StoredJson& ends : json.at("rails")) {
        Rail& rail = plan.rails.emplace_back();
        for (const StoredJson& end : {ends.at(0), ends.at(1)}) {
            const StoredJson& rate = end.at("rate_gbps");
            rail.push_back({end.at("gpu"),
                            {end.at("hca"), end.at("port")},
                            rate.is_null() ? std::nullopt : std::optional(rate.get<double>())});
        }
    }
    for (const StoredJson& entry : json.at("stages")) {
        Stage& stage = plan.stages.emplace_back(Stage{file_name_in(entry), placement_in(entry)});
        for (const StoredJson& step : entry.at("steps")) {
            stage.steps.push_back({file_name_in(step),
                                   enum_in<Step::Role>(step.at("role")),
                                   step.at("run"),
                                   step.at("tests"),
                                   {step.at("arguments"), enum_in<ProgramKind>(step.at("program")),
                                    placement_in(step), step.at("variables")},
                                   step.at("command"),
                                   step.at("missing")});
            if (stage.steps.back().launch.program.empty())
                throw std::invalid_argument(stage.steps.back().name + " has no program");
            if (!plan.variants.empty()) read_place_in_rounds(stage.steps.back(), plan, step);
        }
    }
    return plan;
}

}  // namespace

std::string print_plan(const Plan& plan) {
    return json_of(plan).dump(1, ' ', false, StoredJson::error_handler_t::replace) + "\n";
}

Plan parse_plan(const std::string& text, const std::string& file) {
    check_json_limits(text, file);
    try {
        const StoredJson json = StoredJson::parse(text);
        const std::string found = json.at("schema");
        if (found != plain_schema && found != variants_schema)
            throw InputError(file, 0,
                             formatted("is a {}, and this shmemtune reads {} and {}", found,
                                       plain_schema, variants_schema));
        return plan_in(json);
    } catch (const StoredJson::parse_error& error) {
        throw InputError(file, 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n'),
                         "the plan is broken or cut short");
    } catch (const StoredJson::exception& error) {
        throw InputError(
            file, 0,
            formatted("the plan is broken: {}", text_after(error.what(), "] ").value_or("")));
    } catch (const std::invalid_argument& error) {
        throw InputError(file, 0, formatted("the plan is broken: {}", error.what()));
    }
}

}  // namespace shmemtune
