#include "source/lower/lower.h"

#include "source/isolation.h"
#include "source/limits.h"
#include "source/lower/lowering.h"
#include "support/format.h"

namespace shmemtune {
namespace {

/// Whoever walks the model recurses, and does so outside the child process.
void check_depth(const std::vector<Statement>& statements, int depth) {
    if (depth > limits::expression_depth) {
        refuse(formatted("statements nest more than {} deep", limits::expression_depth));
    }
    for (const Statement& statement : statements) {
        check_depth(statement.body, depth + 1);
        check_depth(statement.other, depth + 1);
    }
}

}  // namespace

LoweredKernel lowering::Lowering::run(const Function& kernel) {
    const Function& definition = syntax::definition_of(kernel);
    lowered_.function = &kernel;
    lowered_.reached.insert(&definition);
    Kernel& model = lowered_.kernel;
    model.name = kernel.name;
    model.full_name = kernel.full_name;
    model.place = syntax::place_of(unit_, definition.token);
    model.most_threads = kernel.most_threads;
    frame_ = &frames_.emplace_back(Frame{.function = &definition, .call = definition.token});
    stack_.push_back(&definition);
    out_ = &model.body;
    for (const Symbol* symbol : definition.parameters) {
        std::vector<std::size_t>& fields = model.parameters.emplace_back();
        const std::size_t first = model.variables.size();
        frame_->names[symbol] = parameter(*symbol);
        for (std::size_t i = first; i < model.variables.size(); ++i) {
            if (model.variables[i].kind == Variable::Kind::parameter) fields.push_back(i);
        }
    }
    if (&definition != &kernel) {
        add_gap("not-instantiated",
                "an error kept " + kernel.full_name +
                    " from being instantiated, so its template arguments are taken as unknown",
                definition.token);
    }
    execute(*definition.body);
    check_depth(model.body, 0);
    return std::move(lowered_);
}

LoweredKernel lower_kernel(const syntax::Unit& unit, const syntax::Function& kernel,
                           const StatementMarks& marks) {
    std::set<const void*> escaped;
    while (true) {
        const std::size_t known = escaped.size();
        LoweredKernel lowered = lowering::Lowering(unit, escaped, marks).run(kernel);
        if (escaped.size() == known) return lowered;
    }
}

}  // namespace shmemtune
