#include "advice/tma/draft.h"

#include "advice/lint/outline.h"
#include "nvshmem/api.h"

namespace shmemtune::tma {
namespace {

using Kind = Statement::Kind;

Statement intrinsic_at(const SourcePlace& place, std::string name) {
    return {.kind = Kind::intrinsic, .place = place, .name = std::move(name)};
}

Expression number(std::int64_t value) {
    return {Expression::Kind::constant, value};
}

/// A loop ends by itself if its test reads a counter that each round moves on.
bool may_spin(const Statement& loop) {
    const Expression& test = loop.operands[0];
    if (test.kind == Expression::Kind::constant && test.number == 0) return false;
    const auto moves_counter = [&](const Statement& step) {
        const auto is_counter = [&](const Expression& part) {
            return part.kind == Expression::Kind::variable && step.result == part.number;
        };
        return step.kind == Kind::assign && has_part(test, is_counter) &&
               has_part(step.operands[0], is_counter);
    };
    return std::ranges::none_of(loop.other, moves_counter) &&
           std::ranges::none_of(loop.body, moves_counter);
}

class Drafter {
public:
    Drafter(const Draft& draft, const LaidOutFile& file) : draft_(draft), file_(file) {}

    std::vector<Statement> rewrite(std::vector<Statement> body) const {
        std::vector<Statement> out;
        std::optional<std::size_t> removing;
        std::optional<SourcePlace> open_return;
        for (Statement& statement : body) {
            const std::optional<Point> point = point_of(statement);
            if (removing && point != Point{*removing, true}) continue;
            removing.reset();
            if (statement.kind == Kind::leave) open_return.reset();
            if (!point) {
                add_marked(std::move(statement), out);
                continue;
            }
            if (!point->is_after) out.push_back(statement);
            add_steps(*point, statement.place, out);
            if (point->is_after) {
                out.push_back(statement);
            } else if (draft_.removed.contains(point->statement)) {
                removing = point->statement;
            } else if (point->statement < file_.statements.size() &&
                       file_.statements[point->statement].kind == WrittenStatement::Kind::exit) {
                open_return = statement.place;
            }
        }
        // A return that ends its function leaves no statement, and would run on into the release.
        if (open_return) out.push_back({.kind = Kind::leave, .place = *open_return});
        return out;
    }

private:
    void add_marked(Statement statement, std::vector<Statement>& out) const {
        if (statement.kind == Kind::loop && may_spin(statement))
            out.push_back(intrinsic_at(statement.place, "spin"));
        for (std::vector<Statement>* part : {&statement.body, &statement.other}) {
            *part = rewrite(std::move(*part));
            if (statement.kind == Kind::branch)
                part->insert(part->begin(), intrinsic_at(statement.place, "arm"));
        }
        out.push_back(std::move(statement));
    }

    void add_steps(Point point, const SourcePlace& place, std::vector<Statement>& out) const {
        const auto found = draft_.steps.find(point);
        if (found == draft_.steps.end()) return;
        for (const Step step : found->second) {
            const std::string_view name = function_of(step);
            if (!name.starts_with("nvshmem")) {
                out.push_back(intrinsic_at(place, std::string(trim(name, "_"))));
                continue;
            }
            out.push_back({.kind = Kind::api, .place = place, .api = describe_api(name)});
            if (step == Step::give) out.back().operands = {{}, number(draft_.donated_bytes)};
        }
    }

    const Draft& draft_;
    const LaidOutFile& file_;
};

}  // namespace

std::string_view function_of(Step step) {
    constexpr std::string_view names[] = {
        "nvshmemx_give_smem",  "proxy-fence",          "nvshmemx_flush",
        "nvshmemx_flush_warp", "nvshmemx_flush_block", "nvshmem_quiet",
        "__syncwarp",          "__syncthreads",        "nvshmemx_release_smem"};
    return names[static_cast<std::size_t>(step)];
}

Kernel drafted(Kernel kernel, const Draft& draft, const LaidOutFile& file, std::size_t body) {
    const Drafter drafter(draft, file);
    const auto edge = [&](const char* name) {
        Statement mark = intrinsic_at(kernel.place, name);
        mark.operands = {number(static_cast<std::int64_t>(body))};
        return drafter.rewrite({mark});
    };
    std::vector<Statement> whole = edge("before");
    std::ranges::move(drafter.rewrite(std::move(kernel.body)), std::back_inserter(whole));
    std::ranges::move(edge("after"), std::back_inserter(whole));
    kernel.body = std::move(whole);
    return kernel;
}

std::optional<Point> point_of(const Statement& statement) {
    if (statement.kind != Kind::intrinsic ||
        (statement.name != "before" && statement.name != "after"))
        return std::nullopt;
    return Point{static_cast<std::size_t>(statement.operands[0].number), statement.name == "after"};
}

bool is_mark(const Statement& statement) {
    return statement.kind == Kind::intrinsic &&
           (point_of(statement) || statement.name == "arm" || statement.name == "spin");
}

}  // namespace shmemtune::tma
