#include "measure/package/store.h"

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "evidence/intake/package_marker.h"
#include "report/printers.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/line_reader.h"
#include "support/output_file.h"

namespace shmemtune {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view schema = "shmemtune/package/1";

Json json_of(const Step& step) {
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

Json json_of(const Plan& plan) {
    Json json{{"schema", schema},
              {"created", plan.created},
              {"selection", plan.selection},
              {"launcher", plan.launcher},
              {"dry_run", plan.dry_run},
              {"inherited", plan.inherited},
              {"requested_transport", plan.requested_transport},
              {"build", plan.build},
              {"unavailable", plan.unavailable},
              {"stopped", plan.stopped},
              {"rails", Json::array()},
              {"stages", Json::array()}};
    for (const Rail& rail : plan.rails) {
        Json& ends = json["rails"].emplace_back();
        for (const RailEnd& end : rail)
            ends.push_back({{"gpu", end.gpu},
                            {"hca", end.port.hca},
                            {"port", end.port.port},
                            {"rate_gbps", end.rate_gbps ? Json(*end.rate_gbps) : Json()}});
    }
    for (const Stage& stage : plan.stages) {
        Json steps = Json::array();
        for (const Step& step : stage.steps) steps.push_back(json_of(step));
        json["stages"].push_back({{"name", stage.name},
                                  {"nodes", stage.placement.nodes},
                                  {"pes_per_node", stage.placement.pes_per_node},
                                  {"steps", std::move(steps)}});
    }
    return json;
}

/// Names become paths, which must stay inside the package.
std::string file_name_in(const Json& json) {
    std::string name = json.at("name");
    if (name.empty() || name.starts_with('.') || contains(name, "/"))
        throw std::invalid_argument("'" + name + "' cannot name a file");
    return name;
}

template <NamedEnum Enum>
Enum enum_in(const Json& json) {
    const auto value = parse_name<Enum>(json.get<std::string>());
    if (!value) throw std::invalid_argument(json.dump() + " is not known");
    return *value;
}

Placement placement_in(const Json& json) {
    constexpr int most = 1 << 15;
    const Placement placement{json.at("nodes"), json.at("pes_per_node")};
    if (std::min(placement.nodes, placement.pes_per_node) < 1 ||
        std::max(placement.nodes, placement.pes_per_node) > most)
        throw std::invalid_argument("a placement is out of range");
    return placement;
}

Plan plan_in(const Json& json) {
    Plan plan{json.at("created"), json.at("selection"),  json.at("launcher"),
              json.at("dry_run"), json.at("inherited"),  json.at("requested_transport"),
              json.at("build"),   json.at("unavailable")};
    plan.stopped = json.at("stopped");
    for (const Json& ends : json.at("rails")) {
        Rail& rail = plan.rails.emplace_back();
        for (const Json& end : {ends.at(0), ends.at(1)}) {
            const Json& rate = end.at("rate_gbps");
            rail.push_back({end.at("gpu"),
                            {end.at("hca"), end.at("port")},
                            rate.is_null() ? std::nullopt : std::optional(rate.get<double>())});
        }
    }
    for (const Json& entry : json.at("stages")) {
        Stage& stage = plan.stages.emplace_back(Stage{file_name_in(entry), placement_in(entry)});
        for (const Json& step : entry.at("steps")) {
            stage.steps.push_back({file_name_in(step),
                                   enum_in<Step::Role>(step.at("role")),
                                   step.at("run"),
                                   step.at("tests"),
                                   {step.at("arguments"), enum_in<ProgramKind>(step.at("program")),
                                    placement_in(step), step.at("variables")},
                                   step.at("command"),
                                   step.at("missing")});
        }
    }
    return plan;
}

std::optional<std::string> read_whole(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return file ? std::optional(read_text(file, path)) : std::nullopt;
}

Plan read_plan(const std::string& file) {
    const auto text = read_whole(file);
    if (!text)
        throw InputError(file, 0,
                         "cannot be read, so its folder is no package of `shmemtune bench`");
    const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        if (depth > 16)
            throw std::invalid_argument("it is nested deeper than 16 levels, which is the limit");
        return true;
    };
    try {
        const Json json = Json::parse(*text, limit_depth);
        const std::string found = json.at("schema");
        if (found != schema)
            throw InputError(file, 0,
                             formatted("is a {}, and this shmemtune reads {}", found, schema));
        return plan_in(json);
    } catch (const Json::parse_error& error) {
        throw InputError(file, 1 + std::ranges::count(text->substr(0, error.byte - 1), '\n'),
                         "the plan is broken or cut short");
    } catch (const Json::exception& error) {
        throw InputError(
            file, 0,
            formatted("the plan is broken: {}", text_after(error.what(), "] ").value_or("")));
    } catch (const std::invalid_argument& error) {
        throw InputError(file, 0, formatted("the plan is broken: {}", error.what()));
    }
}

std::string commands_page(const Plan& plan) {
    Document document;
    document.heading(1, "Commands");
    for (const Stage& stage : plan.stages) {
        for (const Step& step : stage.steps) {
            if (step.command.empty()) continue;
            document.heading(2, Package::path_of(stage, step));
            document.code("sh", {step.command});
        }
    }
    return print_markdown(document);
}

}  // namespace

std::string create_package_folder(const std::optional<std::string>& out,
                                  const std::string& created) {
    std::error_code error;
    if (out && !fs::exists(*out, error)) make_folders(*out);
    if (out && fs::is_directory(*out, error) && fs::is_empty(*out, error)) return *out;
    if (out && is_package(*out))
        throw UserError(formatted("--out {} holds a package, and none is ever overwritten", *out));
    const std::string dated =
        (out ? *out + "/" : "") + "nvshmem-performance-" + join(words(created, "-:"), "");
    for (int copy = 1;; ++copy) {
        std::string folder = copy == 1 ? dated : formatted("{}-{}", dated, copy);
        if (fs::create_directory(folder, error)) return folder;
        if (error) throw UserError(formatted("cannot make {}: {}", folder, error.message()));
    }
}

void save_plan(const Package& package) {
    write_file(package.folder + "/" + package_manifest,
               json_of(package.plan).dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
    write_file(package.folder + "/commands.md", commands_page(package.plan));
}

void save_command(const Package& package, const Stage& stage, const Step& step) {
    make_folders(package.folder + "/" + stage.name);
    write_file(formatted("{}/{}.command", package.folder, Package::path_of(stage, step)),
               step.command + "\n");
}

void save_result(const Package& package, const Stage& stage, const Step& step) {
    const LaunchResult& result = *package.result_of(stage, step);
    const std::string path = package.folder + "/" + Package::path_of(stage, step);
    write_file(path + ".stdout", result.out);
    write_file(path + ".stderr", result.err);
    write_file(path + ".status", formatted("{}\nseconds={:.2f}\n", result.status, result.seconds));
}

Package load_package(const std::string& path) {
    Package package{path};
    if (base_name(path) == package_manifest)
        package.folder = contains(path, "/") ? parent_folder(path) : ".";
    package.plan = read_plan(package.folder + "/" + package_manifest);
    // What a dry run's script really built.
    const std::string built = read_whole(package.folder + "/benchmark/built.txt").value_or("");
    for (const std::string_view line : words(built, "\n"))
        package.plan.build[std::string(first_word(line))] =
            trim(line.substr(first_word(line).size()));
    for (const Stage& stage : package.plan.stages) {
        for (const Step& step : stage.steps) {
            const std::string stem = package.folder + "/" + Package::path_of(stage, step);
            const std::string text = read_whole(stem + ".status").value_or("");
            const auto lines = words(text, " \n");
            if (lines.empty()) continue;
            const auto status = lines[0] == "-1" ? -1 : parse_count(lines[0]);
            if (!status)
                throw InputError(stem + ".status", 1, "does not start with an exit status");
            package.results[Package::path_of(stage, step)] = {
                *status, read_whole(stem + ".stdout").value_or(""),
                read_whole(stem + ".stderr").value_or(""),
                leading_number(text_after(text, "seconds=").value_or("")).value_or(0)};
        }
    }
    return package;
}

}  // namespace shmemtune
