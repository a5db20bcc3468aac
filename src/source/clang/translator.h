#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

#include "source/clang/token_map.h"

namespace shmemtune {

class Translator {
public:
    using Node = syntax::Node;
    using Kind = Node::Kind;

    Translator(clang::ASTContext& context, const TokenMap& tokens, syntax::Unit& unit)
        : context_(context), tokens_(tokens), unit_(unit) {}

    void run();

private:
    // declarations.cpp
    void find_functions(const clang::Decl& declaration);
    syntax::Function* function_of(const clang::FunctionDecl& declaration);
    void define(const clang::FunctionDecl& declaration, syntax::Function& function);
    const Node* constructor_body(const clang::CXXConstructorDecl& constructor);
    const Node* destructor_body(const clang::CXXDestructorDecl& destructor);
    syntax::Symbol* symbol_of(const clang::ValueDecl& declaration);
    const syntax::Type* type_of(clang::QualType type);
    void add_fields(const clang::RecordDecl& record, std::int64_t offset, syntax::Type& type);
    Node* field(const Node* object, const clang::FieldDecl& declaration);
    static std::string field_name(const clang::FieldDecl& declaration);
    static std::string name_of(const clang::NamedDecl& declaration);
    [[nodiscard]] syntax::TokenIndex token_at(clang::SourceLocation location) const;
    void claim(syntax::TokenIndex token) { unit_.tokens[token].is_in_tree = true; }
    Node* make(Kind kind, const clang::Stmt* from, std::vector<const Node*> children = {});

    // statements.cpp
    const Node* statement(const clang::Stmt* from);
    const Node* declarations(const clang::DeclStmt& from);
    const Node* declare(const clang::VarDecl& variable);
    const Node* branch(const clang::IfStmt& from);
    const Node* loop(const clang::Stmt& from);
    const Node* condition(const clang::Stmt* variable, const clang::Expr* test);
    const Node* choice(const clang::SwitchStmt& from);
    const Node* assembly(const clang::GCCAsmStmt& from);
    Node* with_children(Kind kind, const clang::Stmt& from);

    // expressions.cpp
    const Node* expression(const clang::Expr* from);
    const Node* unfolded(const clang::Expr& from);
    const Node* constant(const clang::Expr& from);
    const Node* reference(const clang::Expr& from, const clang::ValueDecl& declaration);
    const Node* member(const clang::MemberExpr& from);
    const Node* object_of(const clang::Expr* base, bool is_arrow);
    const Node* cast(const clang::CastExpr& from);
    const Node* bit_field(const clang::Expr& from, const Node& field,
                          const clang::FieldDecl& declaration);
    const Node* unary(const clang::Expr& from, clang::UnaryOperatorKind op, const Node* operand);
    const Node* binary(const clang::Expr& from, std::string op, const Node* left,
                       const Node* right);
    const Node* list(const clang::InitListExpr& from);
    const Node* lambda(const clang::LambdaExpr& from);
    void mark_changed(const Node& target);

    // calls.cpp
    const Node* call(const clang::Expr& from, const clang::Expr& callee,
                     llvm::ArrayRef<const clang::Expr*> arguments);
    const Node* operator_call(const clang::CXXOperatorCallExpr& from);
    const Node* kernel_call(const clang::CUDAKernelCallExpr& from);
    const Node* recovered(const clang::RecoveryExpr& from);
    const Node* construct(const clang::CXXConstructExpr& from);
    const Node* overload(const clang::OverloadExpr& from);
    void set_target(Node& call, const clang::FunctionDecl& target);
    void set_candidate(Node& call, const clang::OverloadExpr& callee);
    void add_template_argument(Node& call, const clang::TemplateArgument& argument);
    void mark_reference_arguments(const Node& call);

    clang::ASTContext& context_;
    const TokenMap& tokens_;
    syntax::Unit& unit_;
    llvm::DenseMap<const clang::Decl*, syntax::Function*> functions_;
    llvm::DenseMap<const clang::Decl*, syntax::Symbol*> symbols_;
    llvm::DenseMap<const clang::Type*, const syntax::Type*> types_;
    std::deque<std::pair<const clang::FunctionDecl*, syntax::Function*>> pending_;
    int depth_ = 0;
};

}  // namespace shmemtune
