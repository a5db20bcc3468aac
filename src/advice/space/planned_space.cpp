#include "advice/space/planned_space.h"

#include "support/error.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/stored_json.h"

namespace shmemtune::tune {
namespace {

constexpr std::string_view space_format = "shmemtune/space/1";

StoredJson record_of(const Conditions& conditions) {
    StoredJson list = StoredJson::array();
    for (const Condition& one : conditions)
        list.push_back({{"factor", one.factor}, {"levels", one.levels}});
    return list;
}

StoredJson record_of(const Factor& factor, const std::string& reason) {
    StoredJson levels = StoredJson::array();
    for (const Level& level : factor.levels) {
        StoredJson& record = levels.emplace_back(StoredJson{
            {"label", level.label}, {"exports", level.exports}, {"unsets", level.unsets}});
        if (level.number) record["number"] = *level.number;
    }
    return {{"name", factor.name},
            {"is_parameter", factor.is_parameter},
            {"reason", reason},
            {"levels", levels},
            {"needs", record_of(factor.needs)}};
}

StoredJson record_of(const Finding& finding) {
    StoredJson evidence = StoredJson::array();
    for (const EvidenceRef& one : finding.evidence) {
        if (!one) continue;
        evidence.push_back({{"file", one->file},
                            {"line", one->line},
                            {"text", one->text},
                            {"basis", name_of(one->basis)}});
    }
    return {
        {"id", finding.id},   {"severity", name_of(finding.severity)}, {"message", finding.message},
        {"fix", finding.fix}, {"commands", finding.commands},          {"evidence", evidence}};
}

/// They may name only the factors read so far.
Conditions conditions_from(const StoredJson& list, const std::vector<Factor>& factors) {
    Conditions conditions;
    for (const StoredJson& record : list) {
        const Condition& one = conditions.emplace_back(
            Condition{record.at("factor"), record.at("levels").get<std::vector<std::size_t>>()});
        const auto is_level = [&](std::size_t level) {
            return level < factors[one.factor].levels.size();
        };
        if (one.factor >= factors.size() || !std::ranges::all_of(one.levels, is_level))
            throw std::out_of_range("a condition names no level");
    }
    return conditions;
}

Factor factor_from(const StoredJson& record, const std::vector<Factor>& earlier) {
    Factor factor{record.at("name"),
                  {},
                  record.at("is_parameter"),
                  conditions_from(record.at("needs"), earlier)};
    for (const StoredJson& one : record.at("levels")) {
        Level& level = factor.levels.emplace_back(Level{one.at("label")});
        if (one.contains("number")) level.number = one.at("number").get<double>();
        one.at("exports").get_to(level.exports);
        one.at("unsets").get_to(level.unsets);
    }
    if (factor.levels.empty()) throw std::out_of_range("a factor has no level");
    return factor;
}

Finding finding_from(const StoredJson& record) {
    Finding finding{record.at("id"), enum_in<Severity>(record.at("severity")), record.at("message"),
                    record.at("fix")};
    record.at("commands").get_to(finding.commands);
    for (const StoredJson& one : record.at("evidence")) {
        finding.evidence.push_back(cite(
            {one.at("file"), one.at("line"), one.at("text"), enum_in<Basis>(one.at("basis"))}));
    }
    return finding;
}

PlannedSpace planned_from(const StoredJson& record) {
    PlannedSpace planned;
    auto& factors = planned.space.factors;
    for (const StoredJson& one : record.at("factors")) {
        factors.push_back(factor_from(one, factors));
        planned.reasons.push_back(one.at("reason"));
    }
    for (const StoredJson& one : record.at("forbidden"))
        planned.space.forbidden.push_back(conditions_from(one, factors));
    for (const StoredJson& one : record.at("left_out"))
        planned.left_out.push_back(
            {one.at("names").get<std::vector<std::string>>(), one.at("reason")});
    for (const StoredJson& one : record.at("findings"))
        planned.findings.push_back(finding_from(one));
    record.at("facts").get_to(planned.facts);
    record.at("fixed").get_to(planned.fixed);
    planned.inherited = record.value("inherited", Variables());
    record.at("shares_gpu").get_to(planned.shares_gpu);
    planned.release = parse_version(record.at("release").get<std::string>());
    return planned;
}

}  // namespace

std::string stored_text(const PlannedSpace& planned) {
    StoredJson record{{"format", space_format},
                      {"release", planned.release ? planned.release->text() : ""},
                      {"facts", planned.facts},
                      {"fixed", planned.fixed},
                      {"inherited", planned.inherited},
                      {"shares_gpu", planned.shares_gpu}};
    for (const char* key : {"factors", "forbidden", "left_out", "findings"})
        record[key] = StoredJson::array();
    for (std::size_t i = 0; i < planned.space.factors.size(); ++i) {
        record["factors"].push_back(record_of(
            planned.space.factors[i], i < planned.reasons.size() ? planned.reasons[i] : ""));
    }
    for (const Conditions& conditions : planned.space.forbidden)
        record["forbidden"].push_back(record_of(conditions));
    for (const LeftOut& group : planned.left_out)
        record["left_out"].push_back({{"names", group.names}, {"reason", group.reason}});
    for (const Finding& finding : planned.findings)
        record["findings"].push_back(record_of(finding));
    return record.dump(-1, ' ', false, StoredJson::error_handler_t::replace);
}

PlannedSpace read_planned_space(std::string_view text, const std::string& file) {
    check_json_limits(text, file, 0);
    std::string format;
    try {
        const StoredJson record = StoredJson::parse(text);
        record.at("format").get_to(format);
        if (format == space_format) return planned_from(record);
    } catch (const std::exception&) {
        throw InputError(file, 0, "the stored search space is damaged");
    }
    throw InputError(
        file, 0,
        formatted("the search space is stored as {}, which takes a later shmemtune", format));
}

}  // namespace shmemtune::tune
