#include "advice/tma/copy_proof.h"

#include "support/format.h"

namespace shmemtune::tma {
namespace {

using Others = DirectCandidate::Others;
using Body = std::vector<Statement>;
using Term = Expression::Kind;

Expression constant(std::int64_t number) {
    return {Term::constant, number};
}

Expression apply(const char* operation, Expression left, Expression right) {
    return {Term::operation, 0, operation, {std::move(left), std::move(right)}};
}

Expression builtin(const char* name) {
    return {Term::builtin, 0, name};
}

Expression linear_thread() {
    const Expression row = apply("+", builtin("threadIdx.y"),
                                 apply("*", builtin("threadIdx.z"), builtin("blockDim.y")));
    return apply("+", builtin("threadIdx.x"), apply("*", row, builtin("blockDim.x")));
}

Expression block_threads() {
    return apply("*", builtin("blockDim.x"),
                 apply("*", builtin("blockDim.y"), builtin("blockDim.z")));
}

Expression with_counter(Expression value, std::size_t counter, const Expression& stand_in) {
    if (value.kind == Term::variable && value.number == static_cast<std::int64_t>(counter))
        return stand_in;
    for (Expression& operand : value.operands) operand = with_counter(operand, counter, stand_in);
    return value;
}

Body::iterator mark_of(Body& body, Point point) {
    return std::ranges::find_if(body, [&](const Statement& one) { return point_of(one) == point; });
}

Body* body_with(Body& body, Point point) {
    if (mark_of(body, point) != body.end()) return &body;
    for (Statement& statement : body) {
        for (Body* part : {&statement.body, &statement.other}) {
            if (Body* found =
                    statement.kind != Statement::Kind::inlined ? body_with(*part, point) : nullptr)
                return found;
        }
    }
    return nullptr;
}

std::size_t accesses(const Body& body, const PointsTo& points_to, std::size_t buffer) {
    const auto points_there = [&](const Expression& value) {
        return points_to.roots_of(value).contains(buffer);
    };
    const auto reads = [&](const Expression& part) {
        return part.kind == Term::load && points_there(part.operands[0]);
    };
    std::size_t count = 0;
    for (const Statement& statement : body) {
        const bool only_computes = statement.kind == Statement::Kind::assign ||
                                   statement.kind == Statement::Kind::branch ||
                                   statement.kind == Statement::Kind::loop;
        for (const Expression& operand : statement.operands)
            count += has_part(operand, reads) || (!only_computes && points_there(operand)) ? 1 : 0;
        count += accesses(statement.body, points_to, buffer) +
                 accesses(statement.other, points_to, buffer);
    }
    return count;
}

/// Has the kernel analysis work out differences that must all be zero.
class CopyProof {
public:
    CopyProof(const Subject& subject, const Kernel& kernel, const WrittenCopy& copy,
              DirectCandidate& candidate)
        : subject_(subject),
          kernel_(with_general_launches(subject, kernel)),
          copy_(copy),
          candidate_(candidate) {}

    bool holds() {
        Body* body = body_with(kernel_.body, {candidate_.copy_statement});
        if (body == nullptr || mark_of(*body, {candidate_.put_statement, true}) == body->end())
            return false;
        const auto begin = mark_of(*body, {candidate_.copy_statement}) + 1;
        const auto end = mark_of(*body, {candidate_.copy_statement, true});
        const auto put = mark_of(*body, {candidate_.put_statement, true}) - 1;
        const auto is_passive = [](const Statement& one) {
            return is_mark(one) || one.kind == Statement::Kind::assign ||
                   calls(one, {ApiOperation::query}) ||
                   (one.kind == Statement::Kind::intrinsic &&
                    is_one_of(one.name, {"syncthreads", "threadfence"}));
        };
        if (begin >= end || end > put || !std::all_of(end, put, is_passive) ||
            !read_copy(end[-1]) || !std::all_of(begin, end - 1, is_passive))
            return false;
        const ApiFunction& api = *put->api;
        const Expression source = put->operands[*api.source];
        const Expression bytes = apply("*", put->operands[*api.count],
                                       constant(static_cast<std::int64_t>(api.element_bytes)));
        candidate_.place = put->place;
        candidate_.source_position = *api.source;
        if (!judge_buffer(source)) return false;

        const Expression tile = saved(from_);
        const Body at_put{
            probe("zero", {apply("-", source, saved(to_)), apply("-", bytes, saved(bytes_)),
                           apply("-", from_, tile)}),
            probe("tile", {tile})};
        const auto copy_at = end - 1 - body->begin();
        body->insert(put, at_put.begin(), at_put.end());
        body->insert(body->begin() + copy_at, at_copy_.begin(), at_copy_.end());
        return std::ranges::all_of(profile_kernel(kernel_, subject_.assumptions), passes);
    }

private:
    static Statement probe(const char* name, std::vector<Expression> operands) {
        return {.kind = Statement::Kind::intrinsic, .name = name, .operands = std::move(operands)};
    }

    static bool passes(const KernelProfile& profile) {
        return std::ranges::all_of(profile.events, [](const Event& event) {
            if (is_intrinsic(event, {"tile"}))
                return event.operands[0].space == Space::shared &&
                       event.operands[0].uniformity <= Uniformity::cta;
            return !is_intrinsic(event, {"zero"}) ||
                   std::ranges::all_of(event.operands,
                                       [](const ValueFacts& value) { return value.number == 0; });
        });
    }

    Expression new_variable() {
        kernel_.variables.emplace_back();
        return {Term::variable, std::ssize(kernel_.variables) - 1};
    }

    Expression saved(const Expression& value) {
        const Expression variable = new_variable();
        at_copy_.push_back(
            {.kind = Statement::Kind::assign, .operands = {value}, .result = variable.number});
        return variable;
    }

    /// Names the tile's first element, given which term of the index counts the elements.
    bool name_tile(std::string_view counter) {
        const std::vector<std::string>& terms = copy_.terms;
        if (std::ranges::count(terms, counter) != 1) return false;
        candidate_.tile = terms.size() == 1 ? copy_.array
                                            : formatted("&{}[{}]", copy_.array,
                                                        terms[terms[0] == counter ? 1 : 0]);
        return true;
    }

    bool read_store(const Statement& store) {
        if (store.kind != Statement::Kind::store || store.operands[1].kind != Term::load ||
            store.bytes == 0)
            return false;
        to_ = store.operands[0];
        from_ = store.operands[1].operands[0];
        return true;
    }

    bool read_copy(const Statement& copy) {
        return copy.kind == Statement::Kind::loop ? read_loop(copy) : read_one_each(copy);
    }

    /// out[start + tid] = tile[tid];
    bool read_one_each(const Statement& store) {
        const std::string& index = copy_.terms.back();
        const auto named = [&](const Expression& part) {
            if (part.kind == Term::builtin
                    ? part.name != index
                    : part.kind != Term::variable || kernel_.variables[part.number].name != index)
                return false;
            at_copy_.push_back(probe("zero", {apply("-", part, linear_thread())}));
            return true;
        };
        if (!read_store(store) || !has_part(from_, named) || !name_tile(index)) return false;
        const Expression offset = apply("*", linear_thread(), constant(store.bytes));
        to_ = apply("-", to_, offset);
        from_ = apply("-", from_, offset);
        bytes_ = apply("*", block_threads(), constant(store.bytes));
        return true;
    }

    /// for (i = tid; i < n; i += threads) out[start + i] = tile[i];
    bool read_loop(const Statement& loop) {
        const Expression& test = loop.operands[0];
        Body work = loop.body;
        std::erase_if(work, [](const Statement& one) { return is_mark(one); });
        if (work.size() != 1 || !read_store(work[0]) || loop.runs_at_least_once ||
            loop.other.size() != 1 || loop.other[0].kind != Statement::Kind::assign ||
            test.name != "<" || test.operands[0].kind != Term::variable ||
            loop.other[0].result != test.operands[0].number)
            return false;
        // A narrow counter or index could wrap round before the copy ends.
        const auto is_narrow = [](const Expression& part) {
            return std::ranges::any_of(part.wraps,
                                       [](const IntegerType& type) { return type.bits < 32; });
        };
        for (const Expression& value : {test, loop.other[0].operands[0], to_, from_}) {
            if (has_part(value, is_narrow)) return false;
        }
        const std::size_t counter = *loop.other[0].result;
        const Expression any = new_variable();
        const Expression offset = apply("*", any, constant(work[0].bytes));
        const auto at = [&](const Expression& value, const Expression& index) {
            return with_counter(value, counter, index);
        };
        const auto growth = [&](const Expression& value) {
            return apply("-", at(value, any), at(value, constant(0)));
        };
        at_copy_.push_back(probe("zero", {apply("-", test.operands[0], linear_thread()),
                                          apply("-", at(loop.other[0].operands[0], any),
                                                apply("+", any, block_threads())),
                                          growth(test.operands[1]), apply("-", growth(to_), offset),
                                          apply("-", growth(from_), offset)}));
        to_ = at(to_, constant(0));
        from_ = at(from_, constant(0));
        bytes_ = apply("*", test.operands[1], constant(work[0].bytes));
        return name_tile(kernel_.variables[counter].name);
    }

    bool judge_buffer(const Expression& source) {
        const PointsTo points_to(kernel_);
        const PointsTo::Roots roots = points_to.roots_of(source);
        if (roots.size() != 1 || kernel_.variables[*roots.begin()].space == Space::shared)
            return false;
        const std::size_t buffer = *roots.begin();
        const Variable& variable = kernel_.variables[buffer];
        candidate_.buffer = variable.name;
        // The copy's store and the put's source are two.
        const bool is_used_here =
            accesses(kernel_.body, points_to, buffer) > 2 || points_to.escapes(buffer);
        const bool is_private = variable.kind == Variable::Kind::object &&
                                includes(subject_.layout.private_globals, variable.name);
        candidate_.others = std::max(candidate_.others, is_used_here ? Others::some
                                                        : is_private ? Others::none
                                                                     : Others::unknown);
        return true;
    }

    const Subject& subject_;
    Kernel kernel_;
    const WrittenCopy& copy_;
    DirectCandidate& candidate_;
    Body at_copy_;
    Expression to_;  ///< These two are the first element's addresses.
    Expression from_;
    Expression bytes_;
};

}  // namespace

bool is_exact_copy(const Subject& subject, const Kernel& instance, const WrittenCopy& copy,
                   DirectCandidate& candidate) {
    return CopyProof(subject, instance, copy, candidate).holds();
}

}  // namespace shmemtune::tma
