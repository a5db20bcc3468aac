#include "measure/profile/profile_store.h"

#include <filesystem>
#include <fstream>

#include "support/error.h"
#include "support/file_tree.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/line_reader.h"
#include "support/output_file.h"
#include "support/stored_json.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr std::string_view run_schema = "shmemtune/profile-run/1";
constexpr int most_program_launches = 1 << 20;

/// Names each stored field once, for both directions.
void visit_fields(auto& run, auto visit) {
    visit("command", run.command);
    visit("folder", run.folder);
    visit("settings", run.settings);
    visit("ncu", run.request.ncu);
    visit("rank", run.request.rank);
    visit("kernels", run.request.kernels);
    visit("most_launches", run.request.most_launches);
    visit("skipped_launches", run.request.skipped_launches);
    visit("replays_kernels", run.request.replays_kernels);
    visit("clock_control", run.request.clock_control);
    visit("cache_control", run.request.cache_control);
    visit("waits", run.waits);
    visit("top", run.top);
    visit("timeout_seconds", run.timeout_seconds);
    visit("uses_nvshmem", run.uses_nvshmem);
    visit("complete", run.is_complete);
}

ProfileRun run_from(const StoredJson& json) {
    ProfileRun run;
    visit_fields(run, [&](const char* key, auto& field) { json.at(key).get_to(field); });
    for (const StoredJson& step : json.at("steps")) {
        run.steps.push_back({step.at("name"), step.at("patches_code"),
                             step.at("files").get<std::vector<std::string>>(),
                             count_in(step.at("program_launches"), most_program_launches)});
    }
    for (const StoredJson& finding : json.at("findings")) {
        run.findings.push_back({finding.at("id"),
                                finding.at("stopped") ? Severity::error : Severity::warning,
                                finding.at("message"), finding.at("fix")});
    }
    return run;
}

}  // namespace

std::string profile_folder(const std::string& path) {
    if (base_name(path) != profile_manifest) return path;
    const std::string folder = std::filesystem::path(path).parent_path();
    return folder.empty() ? "." : folder;
}

bool is_profile_run(const std::string& path) {
    std::ifstream file(formatted("{}/{}", profile_folder(path), profile_manifest));
    std::string start(256, '\0');
    file.read(start.data(), std::ssize(start));
    return contains(start, run_schema.substr(0, run_schema.size() - 1));
}

void save_profile_run(const std::string& folder, const ProfileRun& run) {
    StoredJson json{{"schema", run_schema}};
    visit_fields(run, [&](const char* key, const auto& field) { json[key] = field; });
    json["steps"] = json["findings"] = StoredJson::array();
    for (const ProfileStep& step : run.steps) {
        json["steps"].push_back({{"name", step.name},
                                 {"patches_code", step.patches_code},
                                 {"files", step.files},
                                 {"program_launches", step.program_launches}});
    }
    for (const Finding& finding : run.findings) {
        json["findings"].push_back({{"id", finding.id},
                                    {"stopped", finding.severity == Severity::error},
                                    {"message", finding.message},
                                    {"fix", finding.fix}});
    }
    write_file(formatted("{}/{}", folder, profile_manifest),
               json.dump(1, ' ', false, StoredJson::error_handler_t::replace) + "\n");
}

ProfileRun load_profile_run(const std::string& path) {
    if (!is_profile_run(path)) throw InputError(path, 0, "is not a run of `shmemtune profile`");
    const std::string name = formatted("{}/{}", profile_folder(path), profile_manifest);
    std::ifstream file(name, std::ios::binary);
    const std::string text = read_text(file, name);
    check_json_limits(text, name);
    try {
        const StoredJson json = StoredJson::parse(text);
        if (json.at("schema").get<std::string>() != run_schema)
            throw InputError(name, 0, "was made by a later shmemtune");
        return run_from(json);
    } catch (const StoredJson::exception& error) {
        throw InputError(name, 0, formatted("is damaged: {}", error.what()));
    }
}

}  // namespace shmemtune
