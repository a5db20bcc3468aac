#include "source/clang/translator.h"
#include "source/isolation.h"
#include "source/limits.h"
#include "support/format.h"

namespace shmemtune {
namespace {

using clang::Expr;
using clang::Stmt;
using llvm::dyn_cast;
using syntax::Node;

/// The node that this one only wraps, if any.
const Expr* wrapped(const Expr& from) {
    if (const auto* e = dyn_cast<clang::ParenExpr>(&from)) return e->getSubExpr();
    if (const auto* e = dyn_cast<clang::FullExpr>(&from)) return e->getSubExpr();
    if (const auto* e = dyn_cast<clang::MaterializeTemporaryExpr>(&from)) return e->getSubExpr();
    if (const auto* e = dyn_cast<clang::CXXBindTemporaryExpr>(&from)) return e->getSubExpr();
    if (const auto* e = dyn_cast<clang::CXXDefaultArgExpr>(&from)) return e->getExpr();
    if (const auto* e = dyn_cast<clang::CXXDefaultInitExpr>(&from)) return e->getExpr();
    if (const auto* e = dyn_cast<clang::CompoundLiteralExpr>(&from)) return e->getInitializer();
    if (const auto* e = dyn_cast<clang::CXXStdInitializerListExpr>(&from)) return e->getSubExpr();
    if (const auto* e = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&from)) {
        return e->getReplacement();
    }
    if (const auto* e = dyn_cast<clang::CXXRewrittenBinaryOperator>(&from)) {
        return e->getSemanticForm();
    }
    if (const auto* e = dyn_cast<clang::ParenListExpr>(&from); e && e->getNumExprs() == 1) {
        return e->getExpr(0);
    }
    if (const auto* e = dyn_cast<clang::CXXUnresolvedConstructExpr>(&from)) {
        return e->getNumArgs() == 1 ? e->getArg(0) : nullptr;
    }
    return nullptr;
}

/// The power of bytes in a constant: 1 for n * sizeof(T), 0 for sizeof(a) / sizeof(a[0]).
int byte_power(const Expr& from, int depth = 0) {
    constexpr int deepest = 12;
    if (depth > deepest) return 0;
    const Expr* bare = from.IgnoreParenCasts();
    if (const auto* trait = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(bare)) {
        return trait->getKind() == clang::UETT_SizeOf ? 1 : 0;
    }
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(bare)) {
        const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
        const Expr* initial = variable != nullptr ? variable->getAnyInitializer() : nullptr;
        return initial != nullptr ? byte_power(*initial, depth + 1) : 0;
    }
    const auto* pair = dyn_cast<clang::BinaryOperator>(bare);
    if (pair == nullptr) return 0;
    const int left = byte_power(*pair->getLHS(), depth + 1);
    const int right = byte_power(*pair->getRHS(), depth + 1);
    if (pair->getOpcode() == clang::BO_Mul) return left + right;
    // Dividing by any size, however it is spelt, turns bytes into a count.
    if (pair->getOpcode() == clang::BO_Div) return 0;
    return pair->isAdditiveOp() ? std::max(left, right) : 0;
}

}  // namespace

const Node* Translator::expression(const Expr* from) {
    if (from == nullptr) return make(Kind::unknown, nullptr);
    if (++depth_ > limits::expression_depth) {
        refuse(formatted("an expression nests more than {} deep", limits::expression_depth));
    }
    const Node* node = constant(*from);
    if (node == nullptr) node = unfolded(*from);
    --depth_;
    return node;
}

const Node* Translator::constant(const Expr& from) {
    if (from.getType().isNull() || from.isValueDependent() || from.containsErrors() ||
        !from.getType()->isIntegralOrEnumerationType() || !from.isPRValue()) {
        return nullptr;
    }
    Expr::EvalResult result;
    if (!from.EvaluateAsInt(result, context_)) return nullptr;
    const llvm::APSInt& value = result.Val.getInt();
    Node* node = make(Kind::constant, &from);
    node->number = static_cast<std::int64_t>(value.extOrTrunc(64).getZExtValue());
    node->uses_sizeof = byte_power(from) > 0;
    // A call in it, as in sizeof(f()), never runs.
    for (auto token = node->first; token != 0 && token <= node->last; ++token) claim(token);
    return node;
}

const Node* Translator::unfolded(const Expr& from) {
    if (const Expr* inner = wrapped(from)) {
        const Node* node = expression(inner);
        if (!llvm::isa<clang::ParenExpr>(from)) return node;
        Node& widened = unit_.nodes.emplace_back(*node);
        widened.first = token_at(from.getBeginLoc());
        widened.last = token_at(from.getEndLoc());
        return &widened;
    }
    if (const auto* e = dyn_cast<clang::CastExpr>(&from)) return cast(*e);
    if (const auto* e = dyn_cast<clang::DeclRefExpr>(&from)) return reference(from, *e->getDecl());
    if (const auto* e = dyn_cast<clang::MemberExpr>(&from)) return member(*e);
    if (const auto* e = dyn_cast<clang::UnaryOperator>(&from)) {
        return unary(from, e->getOpcode(), expression(e->getSubExpr()));
    }
    if (const auto* e = dyn_cast<clang::BinaryOperator>(&from)) {
        return binary(from, e->getOpcodeStr().str(), expression(e->getLHS()),
                      expression(e->getRHS()));
    }
    if (const auto* e = dyn_cast<clang::CUDAKernelCallExpr>(&from)) return kernel_call(*e);
    if (const auto* e = dyn_cast<clang::CXXOperatorCallExpr>(&from)) return operator_call(*e);
    if (const auto* e = dyn_cast<clang::CallExpr>(&from)) {
        return call(from, *e->getCallee(), {e->getArgs(), e->getNumArgs()});
    }
    if (const auto* e = dyn_cast<clang::CXXConstructExpr>(&from)) return construct(*e);
    if (const auto* e = dyn_cast<clang::OverloadExpr>(&from)) return overload(*e);
    if (const auto* e = dyn_cast<clang::RecoveryExpr>(&from)) return recovered(*e);
    if (const auto* e = dyn_cast<clang::InitListExpr>(&from)) return list(*e);
    if (const auto* e = dyn_cast<clang::LambdaExpr>(&from)) return lambda(*e);
    if (const auto* e = dyn_cast<clang::ArraySubscriptExpr>(&from)) {
        const bool is_reversed = e->getRHS()->getType()->isPointerType();
        return make(Kind::index, e,
                    {expression(is_reversed ? e->getRHS() : e->getLHS()),
                     expression(is_reversed ? e->getLHS() : e->getRHS())});
    }
    if (const auto* e = dyn_cast<clang::CXXDependentScopeMemberExpr>(&from)) {
        const Expr* base = e->isImplicitAccess() ? nullptr : e->getBase();
        Node* node = make(Kind::member, e, {object_of(base, e->isArrow())});
        node->name = e->getMember().getAsString();
        node->number = -1;
        return node;
    }
    switch (from.getStmtClass()) {
        case Stmt::ConditionalOperatorClass: return with_children(Kind::conditional, from);
        case Stmt::CXXUnresolvedConstructExprClass:
        case Stmt::ParenListExprClass: return with_children(Kind::list, from);
        case Stmt::StmtExprClass: return statement(llvm::cast<clang::StmtExpr>(from).getSubStmt());
        case Stmt::CXXThisExprClass: return make(Kind::self, &from);
        case Stmt::CXXNullPtrLiteralExprClass:
        case Stmt::GNUNullExprClass:
        case Stmt::CXXScalarValueInitExprClass:
        case Stmt::ImplicitValueInitExprClass: return make(Kind::constant, &from);
        case Stmt::UnaryExprOrTypeTraitExprClass:
        case Stmt::FloatingLiteralClass:
        case Stmt::StringLiteralClass:
        case Stmt::PredefinedExprClass:
        case Stmt::SizeOfPackExprClass:
        case Stmt::DependentScopeDeclRefExprClass: {
            Node* node = make(Kind::literal, &from);
            node->uses_sizeof = byte_power(from) > 0;
            return node;
        }
        default: return with_children(Kind::unknown, from);
    }
}

const Node* Translator::reference(const Expr& from, const clang::ValueDecl& declaration) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
        Node* node = make(Kind::function, &from);
        set_target(*node, *function);
        return node;
    }
    if (const auto* part = dyn_cast<clang::BindingDecl>(&declaration)) {
        return expression(part->getBinding());
    }
    if (!llvm::isa<clang::VarDecl, clang::NonTypeTemplateParmDecl>(declaration)) {
        return make(Kind::literal, &from);
    }
    Node* node = make(Kind::symbol, &from);
    node->symbol = symbol_of(declaration);
    return node;
}

const Node* Translator::object_of(const Expr* base, bool is_arrow) {
    if (base == nullptr) return make(Kind::dereference, nullptr, {make(Kind::self, nullptr)});
    if (!is_arrow) return expression(base);
    Node* node = make(Kind::dereference, base, {expression(base)});
    node->type = type_of(base->getType()->getPointeeType());
    return node;
}

const Node* Translator::member(const clang::MemberExpr& from) {
    const auto* declaration = dyn_cast<clang::FieldDecl>(from.getMemberDecl());
    if (declaration == nullptr) return reference(from, *from.getMemberDecl());
    Node* node = field(object_of(from.getBase(), from.isArrow()), *declaration);
    node->token = node->first = token_at(from.getBeginLoc());
    node->last = token_at(from.getEndLoc());
    return node;
}

const Node* Translator::cast(const clang::CastExpr& from) {
    const Node* operand = expression(from.getSubExpr());
    switch (from.getCastKind()) {
        case clang::CK_LValueToRValue: {
            const clang::FieldDecl* part = from.getSubExpr()->getSourceBitField();
            if (part != nullptr) return bit_field(from, *operand, *part);
            if (!from.getSubExpr()->getType().isVolatileQualified()) return operand;
            Node* node = make(Kind::cast, &from, {operand});
            node->name = "volatile";
            return node;
        }
        case clang::CK_NoOp:
        case clang::CK_FunctionToPointerDecay:
        case clang::CK_BuiltinFnToFnPtr:
        case clang::CK_ConstructorConversion:
        case clang::CK_UserDefinedConversion:
        case clang::CK_DerivedToBase:
        case clang::CK_UncheckedDerivedToBase:
        case clang::CK_BaseToDerived: return operand;
        case clang::CK_LValueBitCast:
            mark_changed(*operand);
            return make(Kind::dereference, &from,
                        {make(Kind::cast, nullptr, {make(Kind::address, nullptr, {operand})})});
        default: return make(Kind::cast, &from, {operand});
    }
}

/// Reading it widens it to its declared type.
const Node* Translator::bit_field(const Expr& from, const Node& field,
                                  const clang::FieldDecl& declaration) {
    if (declaration.getBitWidth()->isInstantiationDependent()) return &field;
    syntax::Type& type = unit_.types.emplace_back(*field.type);
    type.integer.bits = std::min<int>(type.integer.bits, declaration.getBitWidthValue(context_));
    Node& narrow = unit_.nodes.emplace_back(field);
    narrow.type = &type;
    return make(Kind::cast, &from, {&narrow});
}

const Node* Translator::unary(const Expr& from, clang::UnaryOperatorKind op, const Node* operand) {
    if (op == clang::UO_Plus || op == clang::UO_Extension) return operand;
    if (op == clang::UO_Deref) return make(Kind::dereference, &from, {operand});
    if (op == clang::UO_AddrOf) {
        mark_changed(*operand);
        return make(Kind::address, &from, {operand});
    }
    if (clang::UnaryOperator::isIncrementDecrementOp(op)) {
        mark_changed(*operand);
        Node* node = make(Kind::increment, &from, {operand});
        node->name = clang::UnaryOperator::isIncrementOp(op) ? "+" : "-";
        node->number = clang::UnaryOperator::isPostfix(op) ? 1 : 0;
        return node;
    }
    Node* node = make(Kind::unary, &from, {operand});
    node->name = op == clang::UO_Minus ? "neg" : clang::UnaryOperator::getOpcodeStr(op).str();
    return node;
}

const Node* Translator::binary(const Expr& from, std::string op, const Node* left,
                               const Node* right) {
    Node* node = make(Kind::binary, &from, {left, right});
    if (op.ends_with('=') && op != "==" && op != "!=" && op != "<=" && op != ">=") {
        op.pop_back();
        node->kind = Kind::assign;
        mark_changed(*left);
    }
    node->name = std::move(op);
    return node;
}

const Node* Translator::list(const clang::InitListExpr& from) {
    const clang::CXXRecordDecl* record = from.getType()->getAsCXXRecordDecl();
    if (from.getNumInits() == 1 && from.isSemanticForm() && from.getInit(0) != nullptr &&
        (from.isGLValue() || from.getType()->isScalarType() ||
         (record != nullptr && from.isTransparent()))) {
        return expression(from.getInit(0));
    }
    Node* node = make(Kind::list, &from);
    for (const Expr* part : from.inits()) {
        node->children.push_back(expression(part));
        if (part != nullptr && part->isGLValue()) mark_changed(*node->children.back());
    }
    if (record == nullptr || !record->hasDefinition()) return node;
    node->names.resize(record->getNumBases());
    for (const clang::FieldDecl* part : record->fields()) {
        if (part->isUnnamedBitField()) continue;
        if (!record->isUnion() || part == from.getInitializedFieldInUnion()) {
            node->names.push_back(field_name(*part));
        }
    }
    return node;
}

const Node* Translator::lambda(const clang::LambdaExpr& from) {
    Node* node = make(Kind::lambda, &from);
    node->function = function_of(*from.getCallOperator());
    if (const clang::FunctionTemplateDecl* generic = from.getDependentCallOperator()) {
        for (const auto* instance : generic->specializations()) function_of(*instance);
    }
    for (const clang::LambdaCapture& capture : from.captures()) {
        const auto* variable = capture.capturesVariable()
                                   ? dyn_cast<clang::VarDecl>(capture.getCapturedVar())
                                   : nullptr;
        if (variable == nullptr) continue;
        if (variable->isInitCapture()) {
            node->children.push_back(declare(*variable));
        } else if (capture.getCaptureKind() == clang::LCK_ByCopy) {
            Node* copy = make(Kind::symbol, nullptr);
            copy->symbol = symbol_of(*variable);
            copy->type = copy->symbol->type;
            node->children.push_back(copy);
        }
    }
    return node;
}

void Translator::mark_changed(const Node& target) {
    if (target.kind == Kind::symbol) {
        const_cast<syntax::Symbol*>(target.symbol)->is_changed = true;
    } else if (target.kind == Kind::member || target.kind == Kind::conditional) {
        for (const Node* part : target.children) mark_changed(*part);
    }
}

}  // namespace shmemtune
