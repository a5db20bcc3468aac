#include "source/clang/translator.h"

namespace shmemtune {
namespace {

using clang::Expr;
using llvm::dyn_cast;
using syntax::Node;

/// Such as "threadgroup::warp".
std::string enumerator_name(clang::QualType type, const llvm::APSInt& value) {
    const auto* enumeration = type->getAs<clang::EnumType>();
    if (enumeration == nullptr) return {};
    for (const clang::EnumConstantDecl* choice : enumeration->getDecl()->enumerators()) {
        if (llvm::APSInt::isSameValue(choice->getInitVal(), value)) {
            return enumeration->getDecl()->getNameAsString() + "::" + choice->getNameAsString();
        }
    }
    return {};
}

bool takes(const clang::FunctionDecl& function, std::size_t count) {
    return count >= function.getMinRequiredArguments() &&
           (count <= function.getNumParams() || function.isVariadic() ||
            llvm::any_of(function.parameters(), [](auto* p) { return p->isParameterPack(); }));
}

std::optional<clang::UnaryOperatorKind> unary_form(const clang::CXXOperatorCallExpr& from) {
    const clang::OverloadedOperatorKind op = from.getOperator();
    const bool is_step = op == clang::OO_PlusPlus || op == clang::OO_MinusMinus;
    if (!is_step && from.getNumArgs() != 1) return std::nullopt;
    return clang::UnaryOperator::getOverloadedOpcode(op, from.getNumArgs() == 2);
}

}  // namespace

void Translator::add_template_argument(Node& call, const clang::TemplateArgument& argument) {
    std::string name;
    if (argument.getKind() == clang::TemplateArgument::Type) {
        if (call.names.empty()) call.number = type_of(argument.getAsType())->bytes;
        name = argument.getAsType().getUnqualifiedType().getAsString(context_.getPrintingPolicy());
    } else if (argument.getKind() == clang::TemplateArgument::Integral) {
        name = enumerator_name(argument.getIntegralType(), argument.getAsIntegral());
    } else if (argument.getKind() == clang::TemplateArgument::Expression) {
        const Expr& value = *argument.getAsExpr();
        Expr::EvalResult result;
        if (!value.isInstantiationDependent() && value.getType()->isEnumeralType() &&
            value.EvaluateAsInt(result, context_)) {
            name = enumerator_name(value.getType(), result.Val.getInt());
        }
    }
    call.names.push_back(std::move(name));
}

void Translator::set_target(Node& call, const clang::FunctionDecl& target) {
    call.function = function_of(target);
    call.name = call.function->name;
    const clang::TemplateArgumentList* arguments = target.getTemplateSpecializationArgs();
    if (arguments == nullptr || !call.name.starts_with("nvshmem")) return;
    for (const clang::TemplateArgument& argument : arguments->asArray()) {
        add_template_argument(call, argument);
    }
}

/// Overloads cannot be told apart by type here, so the first that fits stands for them all.
void Translator::set_candidate(Node& call, const clang::OverloadExpr& callee) {
    call.name = callee.getName().getAsString();
    const clang::FunctionDecl* best = nullptr;
    int best_rank = -1;
    for (const clang::NamedDecl* found : callee.decls()) {
        const clang::FunctionDecl* candidate = found->getUnderlyingDecl()->getAsFunction();
        if (candidate == nullptr) continue;
        const int rank = 2 * takes(*candidate, call.children.size()) + candidate->hasBody();
        if (rank > best_rank) std::tie(best, best_rank) = std::pair(candidate, rank);
    }
    if (best != nullptr) set_target(call, *best);
    for (const clang::TemplateArgumentLoc& argument : callee.template_arguments()) {
        add_template_argument(call, argument.getArgument());
    }
}

const Node* Translator::overload(const clang::OverloadExpr& from) {
    Node* node = make(Kind::function, &from);
    set_candidate(*node, from);
    return node;
}

const Node* Translator::call(const Expr& from, const Expr& callee,
                             llvm::ArrayRef<const Expr*> arguments) {
    Node* node = make(Kind::call, &from);
    for (const Expr* argument : arguments) node->children.push_back(expression(argument));
    const Expr* bare = callee.IgnoreParenImpCasts();
    const auto* name = dyn_cast<clang::DeclRefExpr>(bare);
    const auto* access = dyn_cast<clang::MemberExpr>(bare);
    if (name != nullptr && llvm::isa<clang::FunctionDecl>(name->getDecl())) {
        node->token = token_at(name->getLocation());
        set_target(*node, *name->getDecl()->getAsFunction());
    } else if (access != nullptr && llvm::isa<clang::CXXMethodDecl>(access->getMemberDecl())) {
        const auto* method = llvm::cast<clang::CXXMethodDecl>(access->getMemberDecl());
        if (const auto token = token_at(access->getMemberLoc())) node->token = token;
        node->object = object_of(access->getBase(), access->isArrow());
        node->name = method->getNameAsString();
        if (!method->isConst()) mark_changed(*node->object);
        if (method->isVirtual() && !access->hasQualifier()) {
            method = method->getDevirtualizedMethod(access->getBase(), /*IsAppleKext=*/false);
        }
        if (method != nullptr) set_target(*node, *method);
    } else if (const auto* set = dyn_cast<clang::OverloadExpr>(bare)) {
        node->token = token_at(set->getNameLoc());
        set_candidate(*node, *set);
        if (const auto* methods = dyn_cast<clang::UnresolvedMemberExpr>(set)) {
            node->object = object_of(methods->isImplicitAccess() ? nullptr : methods->getBase(),
                                     methods->isArrow());
        }
    } else if (llvm::isa<clang::CXXPseudoDestructorExpr>(bare)) {
        node->kind = Kind::block;
    } else {
        node->callee = expression(&callee);
    }
    claim(node->token);
    mark_reference_arguments(*node);
    return node;
}

void Translator::mark_reference_arguments(const Node& call) {
    for (std::size_t i = 0; i < call.children.size(); ++i) {
        if (call.function != nullptr) {
            if (i >= call.function->parameters.size()) return;
            const syntax::Symbol& parameter = *call.function->parameters[i];
            if (!parameter.is_reference || parameter.is_const) continue;
        }
        mark_changed(*call.children[i]);
    }
}

const Node* Translator::operator_call(const clang::CXXOperatorCallExpr& from) {
    const llvm::ArrayRef<const Expr*> arguments(from.getArgs(), from.getNumArgs());
    const clang::FunctionDecl* target = from.getDirectCallee();
    const clang::OverloadedOperatorKind op = from.getOperator();
    if (target == nullptr || target->isTrivial()) {
        // In a template, any operator with an overload in sight takes this form.
        const Node* left = expression(arguments[0]);
        if (op == clang::OO_Call || op == clang::OO_Arrow)
            return with_children(Kind::unknown, from);
        if (const auto form = unary_form(from)) return unary(from, *form, left);
        const Node* right = expression(arguments[1]);
        if (op == clang::OO_Subscript) return make(Kind::index, &from, {left, right});
        return binary(from, clang::getOperatorSpelling(op), left, right);
    }
    Node* node = make(Kind::call, &from);
    set_target(*node, *target);
    const auto* method = dyn_cast<clang::CXXMethodDecl>(target);
    if (method != nullptr) {
        node->object = expression(arguments[0]);
        if (!method->isConst()) mark_changed(*node->object);
    }
    for (const Expr* argument : arguments.drop_front(method != nullptr ? 1 : 0)) {
        node->children.push_back(expression(argument));
    }
    mark_reference_arguments(*node);
    return node;
}

const Node* Translator::kernel_call(const clang::CUDAKernelCallExpr& from) {
    Node* node = make(Kind::call, &from);
    node->callee = expression(from.getCallee());
    for (const Expr* argument : from.arguments()) node->children.push_back(expression(argument));
    // Clang does not promise that this is a call after an error.
    const auto* configuration = *std::next(from.child_begin());
    Node* values = with_children(Kind::list, *configuration);
    if (!values->children.empty()) values->children.erase(values->children.begin());
    node->configuration = values;
    return node;
}

const Node* Translator::recovered(const clang::RecoveryExpr& from) {
    const llvm::ArrayRef<const Expr*> parts = from.subExpressions();
    if (!parts.empty()) {
        // A call whose arguments fit no overload keeps its callee first.
        const Expr* head = parts[0]->IgnoreParenImpCasts();
        const auto* name = dyn_cast<clang::DeclRefExpr>(head);
        const auto* access = dyn_cast<clang::MemberExpr>(head);
        const bool is_function =
            llvm::isa<clang::OverloadExpr>(head) ||
            (name && llvm::isa<clang::FunctionDecl>(name->getDecl())) ||
            (access && llvm::isa<clang::CXXMethodDecl>(access->getMemberDecl()));
        const syntax::TokenIndex next = token_at(parts[0]->getEndLoc()) + 1;
        if (is_function && next < unit_.tokens.size() && unit_.tokens[next].text == "(") {
            return call(from, *parts[0], parts.drop_front());
        }
    }
    return with_children(Kind::error, from);
}

const Node* Translator::construct(const clang::CXXConstructExpr& from) {
    const clang::CXXConstructorDecl& constructor = *from.getConstructor();
    if (constructor.isCopyOrMoveConstructor() && (constructor.isTrivial() || from.isElidable())) {
        return expression(from.getArg(0));
    }
    if (constructor.isTrivial() || from.getType()->isArrayType()) {
        return make(from.requiresZeroInitialization() ? Kind::constant : Kind::list, &from);
    }
    Node* node = make(Kind::construct, &from);
    set_target(*node, constructor);
    for (const Expr* argument : from.arguments()) node->children.push_back(expression(argument));
    mark_reference_arguments(*node);
    return node;
}

}  // namespace shmemtune
