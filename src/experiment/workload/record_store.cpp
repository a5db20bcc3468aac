#include "experiment/workload/record_store.h"

#include "support/error.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/stored_json.h"

namespace shmemtune::tune::workload {
namespace {

// Far above any real value.
constexpr int most_units = 1 << 14;  // SMs, CTAs, threads or rounds
constexpr std::int64_t most_bytes = std::int64_t{1} << 48;

template <typename T>
void put_optional(StoredJson& json, const char* key, const std::optional<T>& value) {
    if (value) json[key] = *value;
}

template <typename T>
void get_optional(const StoredJson& json, const char* key, std::optional<T>& value) {
    if (json.contains(key)) value = json.at(key).get<T>();
}

void visit_fields(auto& machine, auto visit) {
    visit("gpu", machine.gpu);
    visit("nvshmem", machine.nvshmem);
    visit("sms", machine.sms);
    visit("l2_bytes", machine.l2_bytes);
    visit("pes", machine.pes);
    visit("hosts", machine.hosts);
    visit("is_mapped", machine.is_mapped);
    visit("shares_gpu", machine.shares_gpu);
    visit("tma_obstacle", machine.tma_obstacle);
}

}  // namespace

// nlohmann::json finds these by their arguments. What they write is a stored format.

static void to_json(StoredJson& json, const Machine& machine) {
    visit_fields(machine, [&](const char* key, const auto& field) { json[key] = field; });
}

static void from_json(const StoredJson& json, Machine& machine) {
    visit_fields(machine, [&](const char* key, auto& field) { json.at(key).get_to(field); });
    machine.sms = count_in(json.at("sms"), most_units);
}

static void to_json(StoredJson& json, const Shape& shape) {
    json = {name_of(shape.route), name_of(shape.scope), shape.ctas, shape.threads};
    if (shape.per_sm) json.push_back("per-sm");
}

static void from_json(const StoredJson& json, Shape& shape) {
    shape = {count_in(json.at(2), most_units), enum_in<Path>(json.at(0)),
             enum_in<Group>(json.at(1)), count_in(json.at(3), most_units), json.size() > 4};
}

static void to_json(StoredJson& json, const Reading& reading) {
    json = {
        reading.size, reading.shape, name_of(reading.fate),
        reading.fate == Fate::measured ? StoredJson(reading.speed) : StoredJson(reading.reason)};
}

static void from_json(const StoredJson& json, Reading& reading) {
    reading = {count_in(json.at(0), most_bytes), json.at(1).get<Shape>(),
               enum_in<Fate>(json.at(2))};
    if (reading.fate != Fate::measured) {
        json.at(3).get_to(reading.reason);
    } else if (json.at(3).get_to(reading.speed) <= 0) {
        throw std::invalid_argument("no speed");
    }
}

static void to_json(StoredJson& json, const Batch& batch) {
    json = {{"phase", name_of(batch.phase)},
            {"adds_policy", batch.adds_policy},
            {"readings", batch.readings},
            {"round", batch.round},
            {"name", batch.name},
            {"seconds", batch.seconds},
            {"problem", batch.problem}};
}

static void from_json(const StoredJson& json, Batch& batch) {
    batch = {enum_in<Phase>(json.at("phase")),
             json.at("adds_policy"),
             json.at("readings").get<std::vector<Reading>>(),
             count_in(json.at("round"), most_units),
             json.at("name"),
             json.at("seconds"),
             json.at("problem")};
}

static void to_json(StoredJson& json, const Picks& picks) {
    json = {{"size", picks.size}, {"winner", picks.winner}, {"lean", picks.lean}};
    put_optional(json, "plain", picks.plain);
    put_optional(json, "staged", picks.staged);
    put_optional(json, "unlimited", picks.unlimited);
}

static void from_json(const StoredJson& json, Picks& picks) {
    picks = {count_in(json.at("size"), most_bytes), json.at("winner").get<Shape>()};
    json.at("lean").get_to(picks.lean);
    get_optional(json, "plain", picks.plain);
    get_optional(json, "staged", picks.staged);
    get_optional(json, "unlimited", picks.unlimited);
}

static void to_json(StoredJson& json, const Choice& choice) {
    json = {{"picks", choice.picks},
            {"first_batch", choice.first_batch},
            {"rounds", choice.rounds},
            {"splits", choice.splits}};
    put_optional(json, "only_size", choice.only_size);
}

static void from_json(const StoredJson& json, Choice& choice) {
    choice = {json.at("picks").get<std::vector<Picks>>(),
              count_in(json.at("first_batch"), std::size_t{1} << 30),
              count_in(json.at("rounds"), most_units), json.at("splits")};
    get_optional(json, "only_size", choice.only_size);
}

static void to_json(StoredJson& json, const Request& request) {
    json = {{"call", name_of(request.call)}, {"sizes", request.sizes},
            {"rotates", request.rotates},    {"threshold", request.threshold},
            {"seed", request.seed},          {"own_policy", request.own_policy}};
    put_optional(json, "max_ctas", request.max_ctas);
}

static void from_json(const StoredJson& json, Request& request) {
    request = {.call = enum_in<Call>(json.at("call")),
               .sizes = json.at("sizes").get<std::vector<std::int64_t>>(),
               .rotates = json.at("rotates"),
               .threshold = json.at("threshold"),
               .seed = json.at("seed"),
               .own_policy = json.at("own_policy")};
    get_optional(json, "max_ctas", request.max_ctas);
    const auto is_size = [](std::int64_t size) { return size > 0 && size <= most_bytes; };
    if (request.sizes.empty() || !std::ranges::all_of(request.sizes, is_size))
        throw std::invalid_argument("no size");
}

namespace {

template <typename T>
std::optional<T> load_fact(const Journal& journal, const std::string& name) {
    const auto text = journal.fact("workload " + name);
    if (!text) return std::nullopt;
    try {
        check_json_limits(*text, name);
        return StoredJson::parse(*text).get<T>();
    } catch (const std::exception&) {
        throw InputError(formatted("{}/{}", journal.folder(), journal_name), 0,
                         formatted("is damaged: its \"workload {}\" cannot be read", name));
    }
}

template <typename T>
std::vector<T> load_facts(const Journal& journal, std::string_view name) {
    std::vector<T> all;
    while (auto one = load_fact<T>(journal, formatted("{} {}", name, all.size() + 1)))
        all.push_back(std::move(*one));
    return all;
}

template <typename T>
void save_fact(Journal& journal, const std::string& name, const T& value) {
    if (journal.fact("workload " + name)) return;
    journal.add_fact("workload " + name,
                     StoredJson(value).dump(-1, ' ', false, StoredJson::error_handler_t::replace));
}

template <typename T>
void save_facts(Journal& journal, std::string_view name, const std::vector<T>& all) {
    for (std::size_t i = 0; i < all.size(); ++i)
        save_fact(journal, formatted("{} {}", name, i + 1), all[i]);
}

}  // namespace

std::optional<Record> load_record(const Journal& journal) {
    auto request = load_fact<Request>(journal, "request");
    if (!request) return std::nullopt;
    return Record{std::move(*request),
                  load_fact<Machine>(journal, "machine"),
                  load_facts<Batch>(journal, "launch"),
                  load_facts<Choice>(journal, "choice"),
                  load_fact<double>(journal, "build seconds").value_or(0),
                  load_fact<bool>(journal, "finished").value_or(false)};
}

void save_record(const Record& record, Journal& journal) {
    save_fact(journal, "request", record.request);
    if (record.build_seconds > 0) save_fact(journal, "build seconds", record.build_seconds);
    if (record.machine) save_fact(journal, "machine", *record.machine);
    save_facts(journal, "launch", record.batches);
    save_facts(journal, "choice", record.choices);
    if (record.is_finished) save_fact(journal, "finished", true);
}

}  // namespace shmemtune::tune::workload
