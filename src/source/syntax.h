#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/integer_type.h"

/// A plain copy of what matters in Clang's tree, so that few files include Clang's headers.
namespace shmemtune::syntax {

struct Function;
struct Node;

/// An index into Unit::tokens. Zero stands for the prelude, whose tokens are not kept.
using TokenIndex = std::uint32_t;

/// A token after preprocessing.
struct Token {
    std::string_view text;
    std::uint32_t file = 0;
    std::uint32_t offset = 0;  ///< Where the user reads it.
    std::uint32_t begin = 0;   ///< Of the token, or of the outermost macro use that gave it.
    std::uint32_t end = 0;
    bool in_macro = false;
    bool follows_blank = false;
    bool is_in_tree = false;  ///< A call, a return or a declaration in the tree accounts for it.
};

struct File {
    std::string path;
    std::string_view text;
    std::vector<std::uint32_t> line_starts;
};

struct Type {
    enum class Kind { unknown, none, boolean, integer, real, pointer, array, record };
    struct Field {
        std::string name;
        const Type* type = nullptr;
        std::int64_t offset = 0;
        bool is_reference = false;  ///< Its type is then a pointer.
    };

    Kind kind = Kind::unknown;
    std::int64_t bytes = 0;  ///< Zero if it is not known.
    std::int64_t alignment = 1;
    IntegerType integer;            ///< A bit-field has its own width.
    const Type* element = nullptr;  ///< Of a pointer or an array.
    std::string name;               ///< Of a record.
    std::vector<Field> fields;      ///< Those of its bases too.
    std::int64_t leaves = 1;        ///< The count of its fields, through nested records.
    bool is_union = false;
    const Function* destructor = nullptr;  ///< Only one that does something.
};

struct Symbol {
    enum class Storage { automatic, shared, dynamic_shared, global };

    std::string name;
    const Type* type = nullptr;  ///< For a reference, what it refers to.
    Storage storage = Storage::automatic;
    std::int64_t alignment = 1;
    bool is_reference = false;
    bool is_const = false;
    bool is_changed = false;  ///< It is assigned, or a reference to it may be.
    bool is_prelude = false;
    bool is_in_constant_memory = false;
    const Node* initial = nullptr;  ///< Of a global.
};

struct Node {
    enum class Kind {
        unknown,   ///< Only its children's effects are known.
        error,     ///< What Clang kept of code that it refused.
        constant,  ///< `number`.
        literal,   ///< The same everywhere, but no known integer. `name` tells it from others.
        symbol,
        function,
        self,    ///< The pointer `this`.
        member,  ///< `name` of the object children[0], at the offset `number`.
        index,
        dereference,
        address,
        cast,
        unary,        ///< `name` is the operator, here and in the next three.
        binary,       ///< The comma too.
        assign,       ///< `name` is empty for plain assignment, and "+" for +=.
        increment,    ///< `number` is 1 for the postfix form.
        conditional,  ///< Condition, then, else.
        call,         ///< Of `function`, else of `callee`, else of something called `name`.
        construct,    ///< `function` is the constructor.
        list,         ///< For a record, `names` has each child's field, and "" for a base.
        lambda,       ///< Children: symbols that it copies, and declarations of new ones.

        block,       ///< As an expression, it has the value of its last child.
        declare,     ///< `symbol`, perhaps with an initial value.
        initialise,  ///< A constructor's target and its value.
        branch,      ///< Condition, then, else.
        loop,        ///< Condition, body, step. `number` is 1 for do-while.
        choice,      ///< A switch: its value, then its labels and statements in one row.
        label,       ///< A case with its value; the default, or a goto's target, with none.
        leave,
        stop_loop,
        next_round,
        jump,
        assembly,  ///< `name` is the text. The first `number` children are outputs.
    };

    Kind kind = Kind::unknown;
    bool uses_sizeof = false;
    bool is_reference = false;  ///< Of a member.
    TokenIndex token = 0;       ///< For a call, the name that it calls.
    TokenIndex first = 0;
    TokenIndex last = 0;
    const Type* type = nullptr;
    std::int64_t number = 0;  ///< For a call, the size of its first template argument.
    std::string name;
    const Symbol* symbol = nullptr;
    const Function* function = nullptr;
    const Node* callee = nullptr;
    const Node* object = nullptr;         ///< What a method is called on.
    const Node* configuration = nullptr;  ///< A list of what stands in <<< >>>.
    std::vector<const Node*> children;
    std::vector<std::string> names;  ///< For a call, its template arguments.
};

struct Function {
    std::string name;  ///< With no scope, except for nvshmemx::.
    std::string full_name;
    TokenIndex token = 0;
    TokenIndex first = 0;
    TokenIndex last = 0;
    std::vector<const Symbol*> parameters;
    const Type* result = nullptr;
    const Node* body = nullptr;
    const Function* pattern = nullptr;  ///< The template that it is an instance of.
    std::vector<const Function*> instances;
    std::optional<int> most_threads;
    bool returns_reference = false;
    bool returns_const = false;
    bool is_kernel = false;
    bool is_device = false;
    bool is_lambda = false;
    bool is_virtual = false;
    bool is_internal = false;  ///< Static, or in an unnamed namespace.
    bool is_prelude = false;
};

/// An error, a missing header or a skipped region.
struct Remark {
    TokenIndex token = 0;  ///< The nearest one.
    std::uint32_t file = 0;
    std::uint32_t offset = 0;
    std::string text;
};

/// Its views point into Clang's buffers.
struct Unit {
    std::vector<File> files;
    std::vector<Token> tokens{1};
    std::deque<Type> types;
    std::deque<Symbol> symbols;
    std::deque<Node> nodes;
    std::deque<Function> functions;
    std::vector<Remark> errors;
    std::vector<Remark> missing_headers;
    std::vector<Remark> skipped_regions;
};

/// The arguments of the `annotate` attributes that the prelude gives CUDA's keywords.
inline constexpr std::string_view kernel_mark = "shmemtune.kernel";
inline constexpr std::string_view device_mark = "shmemtune.device";
inline constexpr std::string_view shared_mark = "shmemtune.shared";
inline constexpr std::string_view constant_mark = "shmemtune.constant";

/// Visits the node and, while `visit` returns true, what lies under it. Lambdas' bodies do not.
template <typename Visit>
void walk(const Node& node, const Visit& visit) {
    if (!visit(node)) return;
    for (const Node* part : {node.callee, node.object, node.configuration}) {
        if (part != nullptr) walk(*part, visit);
    }
    for (const Node* child : node.children) walk(*child, visit);
}

}  // namespace shmemtune::syntax
