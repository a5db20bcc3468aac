#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

#include "source/clang/translator.h"

namespace shmemtune {
namespace {

using llvm::dyn_cast;
using syntax::Function;
using syntax::Symbol;
using syntax::Type;

bool has_mark(const clang::Decl& declaration, std::string_view mark) {
    return llvm::any_of(declaration.specific_attrs<clang::AnnotateAttr>(), [&](const auto* found) {
        return std::string_view(found->getAnnotation()) == mark;
    });
}

/// A lambda, or a local class, runs where the function around it does.
bool is_device(const clang::FunctionDecl& function) {
    for (const clang::DeclContext* scope = &function; scope; scope = scope->getParent()) {
        const auto* around = dyn_cast<clang::FunctionDecl>(scope);
        if (around != nullptr &&
            (has_mark(*around, syntax::device_mark) || has_mark(*around, syntax::kernel_mark))) {
            return true;
        }
    }
    return false;
}

bool has_layout(const clang::RecordDecl& record) {
    return record.isCompleteDefinition() && !record.isInvalidDecl() && !record.isDependentType();
}

bool has_size(const clang::Type& type) {
    if (type.isDependentType() || type.containsErrors() || type.isUndeducedType() ||
        type.isPlaceholderType() || type.isIncompleteType() || !type.isObjectType() ||
        !type.isConstantSizeType()) {
        return false;
    }
    const clang::RecordDecl* record = type.getBaseElementTypeUnsafe()->getAsRecordDecl();
    return record == nullptr || has_layout(*record);
}

Type::Kind kind_of(const clang::Type& type) {
    if (type.isVoidType()) return Type::Kind::none;
    if (type.isBooleanType()) return Type::Kind::boolean;
    if (type.isIntegralOrEnumerationType()) return Type::Kind::integer;
    if (type.isFloatingType()) return Type::Kind::real;
    if (type.isPointerType() || type.isNullPtrType()) return Type::Kind::pointer;
    if (type.isArrayType()) return Type::Kind::array;
    return type.getAsRecordDecl() != nullptr ? Type::Kind::record : Type::Kind::unknown;
}

}  // namespace

void translate(clang::ASTContext& context, const TokenMap& tokens, syntax::Unit& unit) {
    Translator(context, tokens, unit).run();
}

void Translator::run() {
    find_functions(*context_.getTranslationUnitDecl());
    while (!pending_.empty()) {
        const auto [declaration, function] = pending_.front();
        pending_.pop_front();
        define(*declaration, *function);
    }
}

void Translator::find_functions(const clang::Decl& declaration) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
        const syntax::TokenIndex name = token_at(function->getLocation());
        if (name == 0 || function->isImplicit()) return;
        claim(name);
        for (const auto* mark : function->specific_attrs<clang::AnnotateAttr>()) {
            claim(token_at(mark->getLocation()));
        }
        function_of(*function);
    } else if (const auto* functions = dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
        find_functions(*functions->getTemplatedDecl());
        for (const auto* instance : functions->specializations()) {
            // The rest were only candidates in an overload set.
            if (instance->isReferenced() || instance->hasBody()) find_functions(*instance);
        }
    } else if (const auto* classes = dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
        find_functions(*classes->getTemplatedDecl());
        if (!classes->isCanonicalDecl()) return;
        for (const auto* instance : classes->specializations()) find_functions(*instance);
    } else if (const auto* befriended = dyn_cast<clang::FriendDecl>(&declaration)) {
        const clang::NamedDecl* target = befriended->getFriendDecl();
        if (target != nullptr && target->getAsFunction() != nullptr) find_functions(*target);
    } else if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
        if (token_at(variable->getLocation()) != 0) symbol_of(*variable);
    } else if (const auto* scope = dyn_cast<clang::DeclContext>(&declaration)) {
        for (const clang::Decl* inner : scope->decls()) find_functions(*inner);
    }
}

std::string Translator::name_of(const clang::NamedDecl& declaration) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(declaration.getDeclContext());
    const bool is_api = space != nullptr && space->getName() == "nvshmemx";
    return (is_api ? "nvshmemx::" : "") + declaration.getNameAsString();
}

Function* Translator::function_of(const clang::FunctionDecl& declaration) {
    if (Function* known = functions_.lookup(declaration.getCanonicalDecl())) return known;
    Function& function = unit_.functions.emplace_back();
    functions_[declaration.getCanonicalDecl()] = &function;
    const clang::FunctionDecl* chosen = nullptr;
    if (!declaration.hasBody(chosen)) chosen = declaration.getMostRecentDecl();

    function.name = name_of(*chosen);
    function.token = token_at(chosen->getLocation());
    function.first = token_at(chosen->getBeginLoc());
    function.last = token_at(chosen->getEndLoc());
    function.is_prelude = function.token == 0 || chosen->getBuiltinID() != 0;
    function.is_kernel = has_mark(*chosen, syntax::kernel_mark);
    function.is_device = is_device(*chosen);
    const auto* method = dyn_cast<clang::CXXMethodDecl>(chosen);
    function.is_lambda = method != nullptr && method->getParent()->isLambda();
    function.is_virtual = method != nullptr && method->isVirtual();
    function.is_internal = !chosen->isExternallyVisible();
    function.result = type_of(chosen->getReturnType());
    function.returns_reference = chosen->getReturnType()->isReferenceType();
    function.returns_const = chosen->getReturnType().getNonReferenceType().isConstQualified();
    for (const auto* parameter : chosen->parameters()) {
        function.parameters.push_back(symbol_of(*parameter));
    }
    const clang::FunctionDecl* pattern = chosen->getTemplateInstantiationPattern();
    if (pattern != nullptr && !function.is_prelude && function_of(*pattern) != &function) {
        function.pattern = function_of(*pattern);
        function_of(*pattern)->instances.push_back(&function);
    }
    pending_.emplace_back(chosen, &function);
    return &function;
}

void Translator::define(const clang::FunctionDecl& declaration, Function& function) {
    if (function.is_kernel) {
        clang::PrintingPolicy policy = context_.getPrintingPolicy();
        policy.SuppressUnwrittenScope = true;
        llvm::raw_string_ostream out(function.full_name);
        declaration.getNameForDiagnostic(out, policy, /*Qualified=*/true);
    }
    if (const auto* bounds = declaration.getAttr<clang::CUDALaunchBoundsAttr>()) {
        const Node* most = constant(*bounds->getMaxThreads());
        if (most != nullptr) function.most_threads = static_cast<int>(most->number);
    }
    if (declaration.getBody() == nullptr) return;
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&declaration)) {
        function.body = constructor_body(*constructor);
    } else if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&declaration)) {
        function.body = destructor_body(*destructor);
    } else {
        function.body = statement(declaration.getBody());
    }
}

const syntax::Node* Translator::constructor_body(const clang::CXXConstructorDecl& constructor) {
    Node* body = make(Kind::block, constructor.getBody());
    const Node* self = object_of(nullptr, true);
    for (const clang::CXXCtorInitializer* initialiser : constructor.inits()) {
        const Node* target = initialiser->isAnyMemberInitializer()
                                 ? field(self, *initialiser->getAnyMember())
                                 : self;
        const clang::Expr* value = initialiser->getInit();
        body->children.push_back(make(Kind::initialise, value, {target, expression(value)}));
    }
    body->children.push_back(statement(constructor.getBody()));
    return body;
}

const syntax::Node* Translator::destructor_body(const clang::CXXDestructorDecl& destructor) {
    Node* body = make(Kind::block, destructor.getBody(), {statement(destructor.getBody())});
    const Node* self = object_of(nullptr, true);
    const auto destroy = [&](clang::QualType type, const Node* object) {
        if (type->isReferenceType() || type_of(type)->destructor == nullptr) return;
        Node* call = make(Kind::call, nullptr);
        call->function = type_of(type)->destructor;
        call->object = object;
        body->children.insert(body->children.begin() + 1, call);
    };
    for (const auto& base : destructor.getParent()->bases()) destroy(base.getType(), self);
    for (const auto* part : destructor.getParent()->fields()) {
        destroy(part->getType(), field(self, *part));
    }
    return body;
}

Symbol* Translator::symbol_of(const clang::ValueDecl& declaration) {
    if (Symbol* known = symbols_.lookup(declaration.getCanonicalDecl())) return known;
    Symbol& symbol = unit_.symbols.emplace_back();
    symbols_[declaration.getCanonicalDecl()] = &symbol;
    const clang::QualType type = declaration.getType();
    symbol.name = declaration.getNameAsString();
    symbol.type = type_of(type);
    symbol.is_reference = type->isReferenceType();
    symbol.is_const = type.getNonReferenceType().isConstant(context_);
    symbol.is_prelude = token_at(declaration.getLocation()) == 0;
    symbol.alignment = symbol.type->alignment;
    for (const auto* aligned : declaration.specific_attrs<clang::AlignedAttr>()) {
        if (aligned->isAlignmentDependent() || aligned->isAlignmentErrorDependent()) continue;
        symbol.alignment =
            std::max<std::int64_t>(symbol.alignment, aligned->getAlignment(context_) / 8);
    }
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    if (variable == nullptr) return &symbol;
    if (has_mark(*variable, syntax::shared_mark)) {
        symbol.storage = variable->hasExternalStorage() ? Symbol::Storage::dynamic_shared
                                                        : Symbol::Storage::shared;
    } else if (variable->hasGlobalStorage()) {
        symbol.storage = Symbol::Storage::global;
        symbol.is_in_constant_memory = has_mark(*variable, syntax::constant_mark);
        const clang::Expr* initial = variable->getAnyInitializer();
        if (initial != nullptr) symbol.initial = expression(initial);
    }
    return &symbol;
}

const Type* Translator::type_of(clang::QualType qualified) {
    if (qualified.isNull()) qualified = context_.DependentTy;
    const clang::Type& from = *qualified.getNonReferenceType().getCanonicalType();
    if (const Type* known = types_.lookup(&from)) return known;
    Type& type = unit_.types.emplace_back();
    types_[&from] = &type;
    type.kind = kind_of(from);
    if (has_size(from)) {
        type.bytes = context_.getTypeSizeInChars(&from).getQuantity();
        type.alignment = context_.getTypeAlignInChars(&from).getQuantity();
    }
    if (type.kind == Type::Kind::integer) {
        type.integer = {static_cast<int>(8 * type.bytes), from.isSignedIntegerOrEnumerationType()};
    } else if (from.isPointerType()) {
        type.element = type_of(from.getPointeeType());
    } else if (from.isArrayType()) {
        type.element = type_of(from.getAsArrayTypeUnsafe()->getElementType());
        type.alignment = type.element->alignment;
    } else if (const clang::CXXRecordDecl* record = from.getAsCXXRecordDecl()) {
        type.name = record->getNameAsString();
        type.is_union = record->isUnion();
        record = record->getDefinition();
        if (record == nullptr || record->isLambda()) return &type;
        add_fields(*record, 0, type);
        if (record->hasNonTrivialDestructor() && record->getDestructor() != nullptr) {
            type.destructor = function_of(*record->getDestructor());
        }
    }
    return &type;
}

void Translator::add_fields(const clang::RecordDecl& record, std::int64_t offset, Type& type) {
    constexpr std::int64_t very_many = 1 << 20;
    const clang::ASTRecordLayout* layout =
        has_layout(record) ? &context_.getASTRecordLayout(&record) : nullptr;
    for (const auto& base : llvm::cast<clang::CXXRecordDecl>(record).bases()) {
        const clang::CXXRecordDecl* inherited = base.getType()->getAsCXXRecordDecl();
        if (inherited == nullptr || !inherited->hasDefinition() || base.isVirtual()) continue;
        inherited = inherited->getDefinition();
        add_fields(*inherited,
                   offset + (layout ? layout->getBaseClassOffset(inherited).getQuantity() : 0),
                   type);
    }
    for (const clang::FieldDecl* part : record.fields()) {
        const std::int64_t bits = layout ? layout->getFieldOffset(part->getFieldIndex()) : 0;
        const bool is_reference = part->getType()->isReferenceType();
        const Type* part_type = type_of(is_reference ? context_.VoidPtrTy : part->getType());
        type.fields.push_back({field_name(*part), part_type, offset + bits / 8, is_reference});
        type.leaves = std::min(type.leaves + part_type->leaves, very_many);
    }
}

std::string Translator::field_name(const clang::FieldDecl& declaration) {
    if (declaration.getIdentifier() != nullptr) return declaration.getNameAsString();
    return "#" + std::to_string(declaration.getFieldIndex());
}

syntax::Node* Translator::field(const Node* object, const clang::FieldDecl& declaration) {
    Node* node = make(Kind::member, nullptr, {object});
    node->name = field_name(declaration);
    node->type = type_of(declaration.getType());
    node->is_reference = declaration.getType()->isReferenceType();
    if (has_layout(*declaration.getParent())) {
        node->number = static_cast<std::int64_t>(context_.getFieldOffset(&declaration) / 8);
    }
    return node;
}

syntax::TokenIndex Translator::token_at(clang::SourceLocation location) const {
    if (location.isInvalid()) return 0;
    const syntax::TokenIndex token = tokens_.lookup(location.getRawEncoding());
    if (token != 0) return token;
    // The halves of a split `>>` have locations of their own.
    if (location.isMacroID()) {
        location = context_.getSourceManager().getImmediateExpansionRange(location).getBegin();
        return tokens_.lookup(location.getRawEncoding());
    }
    return tokens_.lookup(location.getRawEncoding() - 1);
}

syntax::Node* Translator::make(Kind kind, const clang::Stmt* from,
                               std::vector<const Node*> children) {
    const auto* value = llvm::dyn_cast_or_null<clang::Expr>(from);
    const Type* type = type_of(value != nullptr ? value->getType() : clang::QualType());
    Node& node = unit_.nodes.emplace_back();
    node.kind = kind;
    node.type = type;
    node.children = std::move(children);
    if (from != nullptr) {
        node.token = node.first = token_at(from->getBeginLoc());
        node.last = token_at(from->getEndLoc());
    }
    return &node;
}

}  // namespace shmemtune
