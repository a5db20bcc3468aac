#include <clang/AST/StmtCXX.h>

#include "source/clang/translator.h"

namespace shmemtune {

using clang::Stmt;
using llvm::dyn_cast;
using syntax::Node;

const Node* Translator::statement(const Stmt* from) {
    if (from == nullptr) return make(Kind::block, nullptr);
    if (const auto* value = dyn_cast<clang::Expr>(from)) return expression(value);
    switch (from->getStmtClass()) {
        case Stmt::DeclStmtClass: return declarations(*llvm::cast<clang::DeclStmt>(from));
        case Stmt::IfStmtClass: return branch(*llvm::cast<clang::IfStmt>(from));
        case Stmt::ForStmtClass:
        case Stmt::WhileStmtClass:
        case Stmt::DoStmtClass:
        case Stmt::CXXForRangeStmtClass: return loop(*from);
        case Stmt::SwitchStmtClass: return choice(*llvm::cast<clang::SwitchStmt>(from));
        case Stmt::BreakStmtClass: return make(Kind::stop_loop, from);
        case Stmt::ContinueStmtClass: return make(Kind::next_round, from);
        case Stmt::GotoStmtClass:
        case Stmt::IndirectGotoStmtClass: {
            Node* node = make(Kind::jump, from);
            const auto* direct = dyn_cast<clang::GotoStmt>(from);
            const clang::LabelStmt* target = direct ? direct->getLabel()->getStmt() : nullptr;
            if (!target || token_at(target->getIdentLoc()) < node->token) node->name = "back";
            return node;
        }
        case Stmt::CaseStmtClass:
        case Stmt::DefaultStmtClass:
            // A label inside another statement, as in Duff's device, is a jump's target.
            return make(Kind::block, from,
                        {make(Kind::jump, from),
                         statement(llvm::cast<clang::SwitchCase>(from)->getSubStmt())});
        case Stmt::LabelStmtClass: {
            Node* node = with_children(Kind::block, *from);
            node->children.insert(node->children.begin(), make(Kind::label, from));
            return node;
        }
        case Stmt::GCCAsmStmtClass: return assembly(*llvm::cast<clang::GCCAsmStmt>(from));
        case Stmt::ReturnStmtClass:
            claim(token_at(from->getBeginLoc()));
            return with_children(Kind::leave, *from);
        default: return with_children(Kind::block, *from);
    }
}

Node* Translator::with_children(Kind kind, const Stmt& from) {
    Node* node = make(kind, &from);
    for (const Stmt* child : from.children()) {
        if (child == nullptr) continue;
        const Node* part = statement(child);
        if (llvm::isa<clang::DeclStmt>(child)) {
            // Its variables live as long as the block around it.
            llvm::append_range(node->children, part->children);
        } else {
            node->children.push_back(part);
        }
    }
    return node;
}

const Node* Translator::declarations(const clang::DeclStmt& from) {
    Node* node = make(Kind::block, &from);
    for (const clang::Decl* declaration : from.decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(declaration);
        if (variable == nullptr) {
            find_functions(*declaration);
            continue;
        }
        node->children.push_back(declare(*variable));
        if (const auto* parts = dyn_cast<clang::DecompositionDecl>(variable)) {
            for (const clang::BindingDecl* part : parts->bindings()) {
                if (part->getBinding() == nullptr || part->getHoldingVar() == nullptr) continue;
                node->children.push_back(declare(*part->getHoldingVar()));
            }
        }
    }
    return node;
}

const Node* Translator::declare(const clang::VarDecl& variable) {
    Node* node = make(Kind::declare, nullptr);
    node->symbol = symbol_of(variable);
    node->token = token_at(variable.getLocation());
    if (variable.hasInit() && node->symbol->storage == syntax::Symbol::Storage::automatic) {
        node->children.push_back(expression(variable.getInit()));
        if (node->symbol->is_reference && !node->symbol->is_const) mark_changed(*node->children[0]);
    }
    return node;
}

const Node* Translator::condition(const Stmt* variable, const clang::Expr* test) {
    if (test == nullptr) {
        Node* always = make(Kind::constant, nullptr);
        always->number = 1;
        return always;
    }
    if (variable == nullptr) return expression(test);
    return binary(*test, ",", statement(variable)->children.front(), expression(test));
}

const Node* Translator::branch(const clang::IfStmt& from) {
    Node* scope = make(Kind::block, &from);
    if (from.getInit() != nullptr) scope->children.push_back(statement(from.getInit()));
    const Node* test = condition(from.getConditionVariableDeclStmt(), from.getCond());
    const Node* taken = statement(from.getThen());
    const Node* other = statement(from.getElse());
    if (from.isConstexpr() && test->kind == Kind::constant) {
        scope->children.push_back(test->number != 0 ? taken : other);
        return scope;
    }
    scope->children.push_back(make(Kind::branch, &from, {test, taken, other}));
    return scope->children.size() == 1 ? scope->children[0] : scope;
}

const Node* Translator::loop(const Stmt& from) {
    Node* node = make(Kind::loop, &from);
    const Node* nothing = statement(nullptr);
    if (const auto* plain = dyn_cast<clang::WhileStmt>(&from)) {
        node->children = {condition(plain->getConditionVariableDeclStmt(), plain->getCond()),
                          statement(plain->getBody()), nothing};
        return node;
    }
    if (const auto* once = dyn_cast<clang::DoStmt>(&from)) {
        node->number = 1;
        node->children = {expression(once->getCond()), statement(once->getBody()), nothing};
        return node;
    }
    if (const auto* counted = dyn_cast<clang::ForStmt>(&from)) {
        node->children = {condition(counted->getConditionVariableDeclStmt(), counted->getCond()),
                          statement(counted->getBody()), statement(counted->getInc())};
        return make(Kind::block, &from, {statement(counted->getInit()), node});
    }
    const auto& range = llvm::cast<clang::CXXForRangeStmt>(from);
    node->children = {
        expression(range.getCond()),
        make(Kind::block, &from, {statement(range.getLoopVarStmt()), statement(range.getBody())}),
        statement(range.getInc())};
    return make(Kind::block, &from,
                {statement(range.getInit()), statement(range.getRangeStmt()),
                 statement(range.getBeginStmt()), statement(range.getEndStmt()), node});
}

const Node* Translator::choice(const clang::SwitchStmt& from) {
    Node* node =
        make(Kind::choice, &from, {condition(from.getConditionVariableDeclStmt(), from.getCond())});
    const auto add = [&](const Stmt* part) {
        while (const auto* label = llvm::dyn_cast_or_null<clang::SwitchCase>(part)) {
            Node* mark = make(Kind::label, label);
            if (const auto* value = dyn_cast<clang::CaseStmt>(label)) {
                mark->children.push_back(expression(value->getLHS()));
            }
            node->children.push_back(mark);
            part = label->getSubStmt();
        }
        node->children.push_back(statement(part));
    };
    if (const auto* row = llvm::dyn_cast_or_null<clang::CompoundStmt>(from.getBody())) {
        for (const Stmt* part : row->body()) add(part);
    } else {
        add(from.getBody());
    }
    return make(Kind::block, &from, {statement(from.getInit()), node});
}

const Node* Translator::assembly(const clang::GCCAsmStmt& from) {
    Node* node = make(Kind::assembly, &from);
    node->name = from.getAsmString()->getString();
    node->number = from.getNumOutputs();
    for (const clang::Expr* output : from.outputs()) {
        node->children.push_back(expression(output));
        mark_changed(*node->children.back());
    }
    for (const clang::Expr* input : from.inputs()) node->children.push_back(expression(input));
    return node;
}

}  // namespace shmemtune
