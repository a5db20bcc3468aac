#include "support/format.h"
#include "views/curve_groups.h"
#include "views/curves_view.h"

namespace shmemtune {
namespace {

Json labels_json(const Labels& labels) {
    Json object = Json::object();
    for (const auto& [key, value] : labels) object[key] = value;
    return object;
}

Json point_json(const Point& point) {
    Json json{{"size", point.size},
              {"value", point.value},
              {"stddev", json_of(point.stddev)},
              {"min", json_of(point.min)},
              {"max", json_of(point.max)},
              {"repetitions", point.repetitions},
              {"samples", point.samples}};
    if (!point.labels.empty()) json["labels"] = labels_json(point.labels);
    return json;
}

std::string text_cell(std::string_view raw) {
    std::string text = printable(raw);
    if (trim(text).find_first_of("=+-@") == 0) text.insert(0, "'");
    // Some spreadsheets cut at semicolons, and a formula could start after one.
    if (text.find_first_of(",;\"\n") == std::string::npos) return text;
    return "\"" + join(split(text, '"'), "\"\"") + "\"";
}

std::string number_cell(std::optional<double> value) {
    return value ? formatted("{:.15g}", *value) : "";
}

std::string csv_row(std::vector<std::string> cells, const Curve& curve, const Point& point) {
    Labels labels = curve.labels;
    labels.insert(point.labels.begin(), point.labels.end());
    cells.insert(cells.end(), {curve.test, curve.metric, curve.unit, labels_text(labels)});
    for (std::string& cell : cells) cell = text_cell(cell);
    std::vector<std::string> samples;
    for (const double sample : point.samples) samples.push_back(number_cell(sample));
    cells.insert(cells.end(),
                 {std::to_string(point.size), number_cell(point.value), number_cell(point.stddev),
                  number_cell(point.min), number_cell(point.max), std::to_string(point.repetitions),
                  join(samples, " ")});
    return join(cells, ",") + "\n";
}

}  // namespace

Json curves_json(const std::vector<Curve>& curves) {
    Json list = Json::array();
    for (const Curve& curve : curves) {
        Json points = Json::array();
        for (const Point& point : curve.points) points.push_back(point_json(point));
        list.push_back({{"test", curve.test},
                        {"unit", curve.unit},
                        {"metric", curve.metric},
                        {"size_unit", curve.size_is_threads ? "threads" : "bytes"},
                        {"labels", labels_json(curve.labels)},
                        {"evidence", json_of(Citations{curve.evidence})},
                        {"points", std::move(points)}});
    }
    return list;
}

std::string curves_csv(const std::vector<std::string>& leading_titles,
                       const std::vector<CsvCurves>& parts) {
    std::string csv;
    for (const std::string& title : leading_titles) csv += text_cell(title) + ",";
    csv += "test,metric,unit,labels,size,value,stddev,min,max,repetitions,samples\n";
    for (const CsvCurves& part : parts) {
        std::vector<std::string> leading = part.leading_cells;
        leading.resize(leading_titles.size());
        for (const Curve& curve : part.curves) {
            for (const Point& point : curve.points) csv += csv_row(leading, curve, point);
        }
    }
    return csv;
}

}  // namespace shmemtune
