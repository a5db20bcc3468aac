#include "experiment/hypothesis/file.h"

#include "advice/moves/gpu_limits.h"
#include "evidence/readers/paste.h"
#include "experiment/hypothesis/values.h"
#include "support/format.h"
#include "support/quantity.h"

namespace shmemtune::hypothesis {
namespace {

/// The table, which may also hold keys that need no filling.
Section checked_table(const Section& top, std::string_view name,
                      std::vector<std::string_view> keys) {
    for (const Field& field : fields()) {
        if (field.table == name) keys.push_back(field.key);
    }
    const Section table = top.table(name);
    table.allow(keys);
    return table;
}

Variant read_variant(const Section& run, std::string_view key) {
    if (!run.has_table(key)) return {run.text(key)};
    const Section table = run.table(key);
    table.allow({"command", "build", "check", "env"});
    if (!table.has("command") && !table.is_blank())
        run.refuse(key, formatted("{} needs a command", key));
    return {table.text("command"), table.text("build"), table.text("check"), read_variables(table)};
}

std::vector<SanitizerTool> read_tools(const Section& run) {
    if (!run.mentions("sanitizer")) return usual_sanitizers();
    std::vector<SanitizerTool> tools;
    const std::string names = run.items("sanitizer");
    for (const std::string_view name : words(names, ", ")) {
        if (const auto tool = parse_name<SanitizerTool>(name)) {
            tools.push_back(*tool);
        } else if (!is_one_of(name, {"none", "false"})) {
            run.expect("sanitizer",
                       formatted("none, or some of {}", join(all_names<SanitizerTool>(), ", ")));
        }
    }
    return tools;
}

void read_run(const Section& top, Request& request) {
    const Section run = checked_table(
        top, "run",
        {"build", "sanitizer", "sanitizer_timeout", "pairs", "budget", "timeout", "aa"});
    request.a = read_variant(run, "a");
    request.b = read_variant(run, "b");
    request.undo = read_variant(run, "undo");
    request.build = run.text("build");
    request.dispatch = read_pattern(run, "dispatch", false);
    request.sanitizers = read_tools(run);
    request.measures_noise = run.truth("aa").value_or(false);
    if (run.has("check")) request.paired.check = run.text("check");
    request.paired.pairs = run.count("pairs", fewest_pairs, most_fixed_pairs);
    request.paired.budget = run.count("budget", 1, 1'000'000);
    if (const auto seconds = run.count("timeout", 1, 1'000'000))
        request.paired.limit = std::chrono::seconds(*seconds);
    if (const auto seconds = run.count("sanitizer_timeout", 1, 1'000'000))
        request.sanitizer_limit = std::chrono::seconds(*seconds);
}

void read_decision(const Section& top, Request& request) {
    const Section decision = checked_table(top, "decision", {"reduce", "maximize", "level"});
    request.paired.metric = read_metric(decision).value_or(OutcomeMetric());
    request.paired.threshold = read_share(decision, "threshold").value_or(request.paired.threshold);
    if (const auto index = decision.choice("level", {"kernel", "macro"}))
        request.metric_level = *index == 0 ? Level::kernel : Level::macro;
    for (const Section& guard : top.tables("guard")) {
        guard.allow({"name", "metric", "maximize", "tolerance"});
        const auto pattern = read_pattern(guard, "metric");
        if (!pattern) guard.refuse("", "a guard needs a metric");
        request.paired.figures.push_back({guard.has("name") ? guard.text("name") : pattern->text(),
                                          *pattern, guard.truth("maximize"),
                                          read_tolerance(guard, "tolerance")});
    }
}

Extras read_extras(const Section& section) {
    return {section.text("args"), read_variables(section)};
}

Mediator read_mediator(const Section& top) {
    const Section table = checked_table(top, "mediator", {"kernel_b", "rank", "args", "env"});
    Mediator mediator{.reading = read_reading(table), .extras = read_extras(table)};
    mediator.kernel_of_b = table.has("kernel_b") ? table.text("kernel_b") : mediator.reading.kernel;
    const auto direction = table.choice("direction", all_names<moves::Direction>());
    if (mediator.reading.is_given() && !direction)
        table.refuse("direction", "the mediator needs direction = \"down\" or \"up\"");
    mediator.direction = static_cast<moves::Direction>(direction.value_or(0));
    mediator.least_change =
        read_share(table, "least_change", mediator.direction == moves::Direction::down ? 1 : 100)
            .value_or(mediator.least_change);
    return mediator;
}

std::vector<Workload> read_workloads(const Section& top) {
    std::vector<Workload> workloads;
    for (const Section& table : top.tables("workload")) {
        table.allow({"name", "level", "a", "b", "args", "env", "metric", "reduce", "maximize"});
        constexpr std::array levels{Level::regressions, Level::scale, Level::macro};
        const Workload workload{
            table.has("name") ? table.text("name") : formatted("workload {}", workloads.size() + 1),
            levels.at(table.choice("level", {"regressions", "scale", "macro"}).value_or(0)),
            table.text("a"),
            table.text("b"),
            read_extras(table),
            read_metric(table)};
        if (table.has("a") != table.has("b"))
            table.refuse("", "a workload takes both a and b, or neither");
        if (!table.has("a") && !table.has("args") && !table.has("env") && !table.has("metric"))
            table.refuse("", "this workload is the main one; give it args, env, or a and b");
        if (std::ranges::count(workloads, workload.name, &Workload::name) > 0)
            table.refuse("name", formatted("two workloads are named \"{}\"", workload.name));
        workloads.push_back(workload);
    }
    return workloads;
}

/// "bytes", "operations", or empty where the text does not say.
std::string_view thing_counted(const Section& demand, std::string_view key) {
    const std::string text = demand.text(key);
    if (key == "resource" && !includes(moves::rated_resources(), text)) return "";
    if (key == "resource") return text.ends_with("bytes") ? "bytes" : "operations";
    const std::string_view unit = parse_quantity(text).value_or(WrittenQuantity()).unit;
    return icontains(unit, "op") ? "operations" : icontains(unit, "b") ? "bytes" : "";
}

void check_units(const Section& demand) {
    std::string_view first;
    for (const std::string_view key : {"resource", "amount", "after", "capacity"}) {
        const std::string_view thing = thing_counted(demand, key);
        if (thing.empty()) continue;
        if (first.empty()) first = key;
        if (thing != thing_counted(demand, first))
            demand.refuse(key, formatted("{} is in {}, but {} is in {}", key, thing, first,
                                         thing_counted(demand, first)));
    }
}

/// Demands on one resource add up.
void add_demand(std::vector<StatedDemand>& demands, const StatedDemand& demand,
                const Section& table) {
    const auto same = std::ranges::find(demands, demand.resource, &StatedDemand::resource);
    if (same == demands.end()) return demands.push_back(demand);
    if (same->capacity && demand.capacity && same->capacity != demand.capacity)
        table.refuse("capacity", formatted("{} has another capacity above", demand.resource));
    const auto sum = [](std::optional<double> one, std::optional<double> other) {
        return one && other ? std::optional(*one + *other) : std::nullopt;
    };
    *same = {demand.resource, sum(same->before, demand.before), sum(same->after, demand.after),
             same->capacity ? same->capacity : demand.capacity,
             same->capacity ? same->evidence : demand.evidence};
}

void read_budget(const Section& top, Request& request) {
    const Section floor = checked_table(top, "floor", {});
    const Section hypothesis = checked_table(top, "hypothesis", {"bundled"});
    request.is_bundled = hypothesis.truth("bundled").value_or(false);
    request.budget = {read_time(floor, "time"), read_share(floor, "share", 1),
                      read_time(floor, "span"), read_speedup(hypothesis, "predicted_gain"),
                      floor.text("gpu")};
    for (const Section& table : top.tables("demand")) {
        table.allow({"resource", "amount", "after", "capacity"});
        if (!table.has("resource")) table.refuse("", "a demand needs a resource");
        const StatedDemand demand{table.text("resource"), read_amount(table, "amount"),
                                  read_amount(table, table.mentions("after") ? "after" : "amount"),
                                  read_amount(table, "capacity"), table.place()};
        if (demand.capacity == 0) table.expect("capacity", "above 0");
        check_units(table);
        add_demand(request.budget.demands, demand, table);
        const bool is_rated =
            moves::peak_rate(moves::gpu_limits(request.budget.gpu), demand.resource).has_value();
        for (const Field& field : demand_fields()) {
            const bool is_implied = field.key == "after" ? !table.mentions("after")
                                                         : field.key == "capacity" && is_rated;
            if (!table.has(field.key) && !is_implied) {
                request.gaps.push_back({formatted("demand.{} of {}", field.key, demand.resource),
                                        field.label, std::string(field.step)});
            }
        }
    }
    if (request.budget.demands.empty()) {
        const Field& field = demand_fields().front();
        request.gaps.push_back({"demand", field.label, std::string(field.step)});
    }
}

void read_record(const Section& top, Request& request) {
    const Reading& mediator = request.mediator.reading;
    for (const Field& field : fields()) {
        const Section table = top.table(field.table);
        const std::string name = formatted("{}.{}", field.table, field.key);
        const bool has_alternative =
            (mediator.output && is_one_of(name, {"mediator.counter", "mediator.kernel"})) ||
            (!mediator.counters.empty() && name == "mediator.output");
        if (table.has(field.key) && field.is_prose)
            request.record.emplace_back(name, table.items(field.key));
        if (!table.has(field.key) && !has_alternative)
            request.gaps.push_back({name, field.label, std::string(field.step)});
    }
}

}  // namespace

Request read_file(std::string_view text, const std::string& name) {
    if (text.size() > largest_file)
        throw InputError(name, 0, formatted("is over the limit of {} KiB", largest_file >> 10));
    const Section top = Section::parse(without_terminal_codes(text), name);
    top.allow({"run", "decision", "hypothesis", "mediator", "floor", "demand", "gate", "lose",
               "guard", "workload"});
    Request request{.file = name};
    read_run(top, request);
    read_decision(top, request);
    request.mediator = read_mediator(top);
    request.workloads = read_workloads(top);
    for (const Section& gate : top.tables("gate")) request.gates.push_back(read_condition(gate));
    for (const Section& lose : top.tables("lose"))
        request.lose_conditions.push_back(read_condition(lose));
    read_record(top, request);
    read_budget(top, request);
    return request;
}

}  // namespace shmemtune::hypothesis
