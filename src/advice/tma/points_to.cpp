#include "advice/tma/points_to.h"

namespace shmemtune::tma {
namespace {

bool add_roots(PointsTo::Roots& to, PointsTo::Roots more) {
    const std::size_t size = to.size();
    to.merge(more);
    return to.size() > size;
}

}  // namespace

PointsTo::PointsTo(const Kernel& kernel) : kernel_(kernel), roots_(kernel.variables.size()) {
    for (std::size_t index = 0; index < roots_.size(); ++index) {
        const Variable& variable = kernel.variables[index];
        if (variable.kind == Variable::Kind::parameter && variable.is_pointer)
            roots_[index] = {index};
    }
    while (spread(kernel.body)) {
    }
}

bool PointsTo::spread(const std::vector<Statement>& body) {
    bool has_grown = false;
    for (const Statement& statement : body) {
        const bool is_atomic =
            statement.kind == Statement::Kind::intrinsic && statement.name == "atomic";
        if (statement.kind == Statement::Kind::store || is_atomic) {
            for (std::size_t i = 1; i < statement.operands.size(); ++i)
                has_grown |= add_roots(stored_, roots_of(statement.operands[i]));
            if (statement.result) has_grown |= add_roots(roots_[*statement.result], stored_);
        } else if (statement.result) {
            for (const Expression& operand : statement.operands)
                has_grown |= add_roots(roots_[*statement.result], roots_of(operand));
        }
        has_grown |= spread(statement.body);
        has_grown |= spread(statement.other);
    }
    return has_grown;
}

PointsTo::Roots PointsTo::roots_of(const Expression& value) const {
    const auto index = static_cast<std::size_t>(value.number);
    switch (value.kind) {
        case Expression::Kind::address: return {index};
        case Expression::Kind::variable: return roots_[index];
        case Expression::Kind::load:
        case Expression::Kind::unknown: return stored_;
        default: break;
    }
    Roots roots;
    for (const Expression& operand : value.operands) roots.merge(roots_of(operand));
    return roots;
}

bool PointsTo::may_be(const Event& event, std::optional<std::size_t> operand, Space space) const {
    if (!operand || *operand >= event.operands.size()) return false;
    const Space known = event.operands[*operand].space;
    if (known != Space::unknown) return known == space;
    return space == Space::global ||
           std::ranges::any_of(
               roots_of(event.statement->operands[*operand]),
               [&](std::size_t root) { return kernel_.variables[root].space == space; });
}

bool PointsTo::may_be_beyond_tma(const Event& event, std::optional<std::size_t> operand) const {
    if (!operand || *operand >= event.operands.size()) return false;
    if (event.operands[*operand].space != Space::unknown)
        return may_be(event, operand, Space::local);
    return std::ranges::any_of(
        roots_of(event.statement->operands[*operand]), [&](std::size_t root) {
            const Variable& object = kernel_.variables[root];
            return object.kind == Variable::Kind::object && object.space != Space::global &&
                   object.space != Space::shared;
        });
}

}  // namespace shmemtune::tma
