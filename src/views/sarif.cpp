#include "views/sarif.h"

#include "support/format.h"

namespace shmemtune {
namespace {

/// A relative path stays relative, so that a scanning service finds it in its own checkout.
std::string uri_of(std::string_view path) {
    std::string uri = path.starts_with('/') ? "file://" : "";
    while (path.starts_with("./")) path.remove_prefix(2);
    for (const char c : path) {
        const bool is_plain = is_letter(c) || is_digit(c) || contains("/-._~", {&c, 1});
        uri += is_plain ? std::string(1, c) : formatted("%{:02X}", static_cast<unsigned char>(c));
    }
    return uri;
}

Json text_object(std::string_view text) {
    return {{"text", text}};
}

Json location_of(const SourcePlace& place) {
    Json physical{{"artifactLocation", {{"uri", uri_of(place.file)}}}};
    if (place.line > 0) physical["region"]["startLine"] = place.line;
    if (place.line > 0 && place.column > 0) physical["region"]["startColumn"] = place.column;
    return {{"physicalLocation", physical}};
}

Json result_of(const LintFinding& one, std::size_t rule) {
    const Finding& finding = one.finding;
    const std::string stop = finding.message.ends_with('.') ? "" : ".";
    const std::string fix = finding.fix.empty() ? "" : stop + " Fix: " + finding.fix;
    Json result{{"ruleId", finding.id},
                {"ruleIndex", rule},
                {"level", name_of(finding.severity)},
                {"message", text_object(finding.message + fix)}};
    if (one.place.file.empty()) return result;
    Json location = location_of(one.place);
    if (!one.kernel.empty())
        location["logicalLocations"].push_back({{"name", one.kernel}, {"kind", "function"}});
    result["locations"].push_back(location);
    for (std::size_t i = 1; i < finding.evidence.size(); ++i) {
        const EvidenceRef& evidence = finding.evidence[i];
        if (!evidence || evidence->line == 0) continue;
        Json related = location_of({evidence->file, evidence->line});
        related["id"] = i;
        related["message"] = text_object(evidence->text);
        result["relatedLocations"].push_back(related);
    }
    return result;
}

}  // namespace

Json sarif_log(std::span<const LintFinding> findings) {
    std::vector<LintRule> rules(lint_rules().begin(), lint_rules().end());
    Json results = Json::array();
    for (const LintFinding& one : findings) {
        const std::size_t rule =
            std::ranges::find(rules, one.finding.id, &LintRule::id) - rules.begin();
        if (rule == rules.size())
            rules.push_back({one.finding.id, "Part of the input was not read or not used"});
        results.push_back(result_of(one, rule));
    }
    Json driver{{"name", "shmemtune"}, {"rules", Json::array()}};
    for (const LintRule& rule : rules)
        driver["rules"].push_back(
            {{"id", rule.id}, {"shortDescription", text_object(rule.summary)}});
    Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
    // A run with results must name a unit. Ours is the byte, which for ASCII is the same.
    log["runs"].push_back({{"tool", {{"driver", driver}}},
                           {"columnKind", "unicodeCodePoints"},
                           {"results", results}});
    return log;
}

}  // namespace shmemtune
