#include "views/json.h"

#include "support/format.h"
#include "support/json_text.h"
#include "views/prose.h"

namespace shmemtune {

Json json_of(const Citations& citations) {
    Json list = Json::array();
    for (const EvidenceRef& evidence : citations) {
        if (!evidence) continue;
        list.push_back({{"file", evidence->file},
                        {"line", evidence->line},
                        {"text", evidence->text},
                        {"basis", name_of(evidence->basis)}});
    }
    return list;
}

void put_fix(Json& json, const Finding& finding) {
    json["fix"] = whole_fix(finding);
    json["commands"] = finding.commands;
    json["needs"] = json_of(finding.needs);
    json["suspects"] = Json::array();
    for (const Suspect& suspect : finding.suspects) {
        json["suspects"].push_back(
            {{"cause", suspect.cause}, {"check", suspect.check}, {"fix", suspect.fix}});
    }
}

Json json_of(const Findings& findings) {
    Json list = Json::array();
    for (const Finding& finding : findings) {
        Json entry{{"id", finding.id},
                   {"severity", name_of(finding.severity)},
                   {"message", finding.message}};
        put_fix(entry, finding);
        entry["evidence"] = json_of(finding.evidence);
        entry["consequences"] = json_of(finding.consequences);
        list.push_back(std::move(entry));
    }
    return list;
}

Json json_of(const Assignments& assignments) {
    Json object = Json::object();
    for (const auto& [name, value] : assignments) object[name] = value;
    return object;
}

Json json_of(const std::vector<ConfigEdit>& edits) {
    Json list = Json::array();
    for (const ConfigEdit& edit : edits) {
        list.push_back({{"file", edit.path}, {"name", edit.name}, {"value", json_of(edit.value)}});
    }
    return list;
}

Json json_of(const std::vector<MissingFact>& missing) {
    Json list = Json::array();
    for (const MissingFact& fact : missing) {
        list.push_back({{"id", fact.id}, {"problem", fact.problem}, {"remedy", fact.remedy}});
    }
    return list;
}

Json json_document(std::string_view command) {
    return {{"schema", formatted("shmemtune/{}/1", command)}};
}

std::string print_json(const Json& json) {
    return printable_json(json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace shmemtune
