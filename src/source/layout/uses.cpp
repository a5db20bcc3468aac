#include "source/layout/parts.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune::layout {
namespace {

using enum KernelUse::Kind;

/// A function that takes a kernel. Positions count from 0.
struct KernelTaker {
    std::string_view function;
    std::size_t kernel;
    std::optional<KernelUse::Kind> kind;  ///< None if shared memory does not come into it.
    std::size_t bytes = 0;
    std::string_view field;  ///< Of the struct that the first argument points to.
};

constexpr KernelTaker takers[] = {
    {"nvshmemx_collective_launch", 0, launch, 4},
    {"cudaLaunchKernel", 0, launch, 4},
    {"cudaLaunchCooperativeKernel", 0, launch, 4},
    {"cudaLaunchKernelEx", 1, launch, 0, "dynamicSmemBytes"},
    {"cudaLaunchKernelExC", 1, launch, 0, "dynamicSmemBytes"},
    {"nvshmemx_collective_launch_attr", 1, launch, 0, "cuda_config.dynamicSmemBytes"},
    {"nvshmemx_collective_launch_query_gridsize", 0, grid_query, 3},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", 1, grid_query, 3},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", 1, grid_query, 3},
    {"cudaOccupancyMaxPotentialBlockSize", 2, grid_query, 3},
    {"cudaFuncSetAttribute", 0, limit, 2},
    {"cudaFuncGetAttributes", 1},
    {"cudaFuncSetCacheConfig", 0}};

class UseFinder {
public:
    UseFinder(const Subject& subject, KernelLayout& layout)
        : subject_(subject), tokens_(subject.tokens), layout_(layout) {}

    void run() {
        const std::string& name = subject_.kernel.name;
        const std::string quoted = '"' + name + '"';
        const bool uses_driver =
            tokens_.has({1, tokens_.size()}, {"cuLaunchKernel", "cuLaunchCooperativeKernel",
                                              "cuLaunchKernelEx", "cuModuleGetFunction"});
        for (TokenIndex token = 1; token < tokens_.size(); ++token) {
            if (tokens_[token] == name) read_name(token);
            if (uses_driver && tokens_[token] == quoted) {
                refuse(token, "launch-by-name",
                       "The driver API may launch the kernel by this name, with no shared memory.",
                       "Launch it through the runtime API only, or patch that launch by hand.");
            }
        }
    }

private:
    void refuse(TokenIndex token, const char* id, std::string message, std::string fix) {
        layout_.obstacles.push_back({id, std::move(message), std::move(fix), tokens_.place(token)});
    }

    void refuse_macro(TokenIndex token) {
        if (tokens_.unit.tokens[token].file != 0) {
            return refuse(token, "launch-in-header", "Another file uses the kernel here.",
                          "Move the launch into the file that defines the kernel.");
        }
        refuse(token, "edit-in-macro",
               "The kernel's launch comes from the body of a macro, which other kernels may share.",
               "Write the launch out, or patch the macro by hand.");
    }

    [[nodiscard]] TokenRange qualified(TokenIndex token) const {
        TokenRange name{token, std::max(token, tokens_.template_end(token + 1))};
        while (tokens_[name.first - 1] == "::")
            name.first -= tokens_.is_word(name.first - 2) ? 2 : 1;
        return name;
    }

    void read_name(TokenIndex token) {
        const TokenRange name = qualified(token);
        std::vector<std::string> instances;
        bool is_ours = false;
        bool is_other = false;
        for (const Node& node : tokens_.unit.nodes) {
            if (node.kind == Node::Kind::function &&
                TokenRange{node.first, node.last}.holds(token) && node.function != nullptr) {
                (subject_.is_kernel(node.function) ? is_ours : is_other) = true;
                if (node.function->pattern != nullptr)
                    instances.push_back(node.function->full_name);
            }
            const bool is_variable =
                node.kind == Node::Kind::symbol || node.kind == Node::Kind::member;
            const bool is_named = node.kind == Node::Kind::declare || node.kind == Node::Kind::call;
            is_other |= (is_variable && node.last == token) ||
                        (is_named && node.token == token && node.configuration == nullptr);
        }
        if (is_other && !is_ours) return;
        if (!is_ours && !subject_.map.body_at(token) && tokens_[name.last + 1] == "(")
            return read_declaration(token);
        if (!tokens_.is_written(token)) return refuse_macro(token);
        read_use(token, name,
                 {.kernel = name_in_full(subject_, name, instances), .instances = instances});
    }

    void read_declaration(TokenIndex token) {
        if (tokens_.unit.tokens[token].file == 0 || token == subject_.kernel.token) return;
        refuse(token, "declared-in-header",
               "A header declares the kernel, so other files may launch it with no shared memory.",
               "Declare a host function that launches it instead, or patch every launch by hand.");
    }

    /// With the casts, brackets and `&` around it.
    [[nodiscard]] TokenRange widened(TokenRange range) const {
        while (true) {
            const TokenIndex before = range.first - 1;
            const TokenIndex opening = tokens_[before] == ")" ? tokens_.partner(before) : 0;
            const bool is_enclosed = tokens_[before] == "(" && tokens_[range.last + 1] == ")";
            if (tokens_[before] == "&") {
                --range.first;
            } else if (opening != 0 && !tokens_.is_word(opening - 1) &&
                       tokens_.has({opening, before}, {"void"})) {
                range.first = opening;
            } else if (is_enclosed && tokens_[before - 1] == ">") {
                TokenIndex cast = before - 1;
                while (cast > 0 && tokens_.template_end(cast + 1) != before - 1) --cast;
                if (!tokens_[cast].ends_with("_cast")) return range;
                range = {cast, range.last + 1};
            } else if (is_enclosed && !tokens_.is_word(before - 1)) {
                range = {before, range.last + 1};
            } else {
                return range;
            }
        }
    }

    void read_use(TokenIndex token, TokenRange name, KernelUse use) {
        const auto runs_on_device = [&](const Function& around) {
            return around.is_device && TokenRange{around.first, around.last}.holds(token);
        };
        if (std::ranges::any_of(tokens_.unit.functions, runs_on_device)) {
            return refuse(
                token, "device-launch",
                "Device code uses the kernel here, and cannot raise its shared-memory limit.",
                "Launch it from the host.");
        }
        const TokenRange whole = widened(name);
        if (tokens_[whole.last + 1] == "<<<") return add(token, whole.last + 1, 2, std::move(use));
        TokenIndex opening = whole.first - 1;
        while (opening > 0 && !is_one_of(tokens_[opening], {"(", "{", "}", ";"}))
            opening =
                tokens_[opening] == ")" ? std::max(tokens_.partner(opening), 1U) - 1 : opening - 1;
        const auto* taker = std::ranges::find(takers, tokens_[opening - 1], &KernelTaker::function);
        const std::vector<TokenRange> parts = tokens_.parts(opening);
        if (tokens_[opening] == "(" && taker != std::end(takers) && taker->kernel < parts.size() &&
            parts[taker->kernel] == whole) {
            const bool sets_other_attribute =
                taker->kind == limit && parts.size() > 1 &&
                !tokens_.has(parts[1], {"cudaFuncAttributeMaxDynamicSharedMemorySize"});
            if (!taker->kind || sets_other_attribute) return;
            use.kind = *taker->kind;
            use.field = taker->field;
            return add(token, opening, taker->bytes, std::move(use));
        }
        if (!use.is_through_variable && read_variable(token)) return;
        const bool is_handed_on =
            tokens_[opening] == "(" && tokens_.is_word(opening - 1) && includes(parts, whole);
        refuse(token, "unknown-use",
               is_handed_on ? formatted("The kernel is handed to {}, which may launch it.",
                                        tokens_[opening - 1])
                            : "The kernel is used here in a way that may lead to a launch.",
               "Launch it by name, or through a local variable that holds no other kernel.");
    }

    void add(TokenIndex token, TokenIndex opening, std::size_t position, KernelUse use) {
        const std::vector<TokenRange> parts = tokens_.parts(opening);
        const auto statement = subject_.map.at(token);
        if (!statement || !tokens_.is_written(opening) || parts.size() < std::max(position, 1UL))
            return refuse_macro(token);
        const TokenRange part = parts[std::min(position, parts.size() - 1)];
        const auto written = tokens_.written(part);
        if (!written) return refuse_macro(token);
        if (position < parts.size() && has_side_effect(tokens_, part)) {
            return refuse(token, "size-has-side-effect",
                          formatted("`{}` may have a side effect, and the patch needs it earlier.",
                                    written->in(tokens_.text)),
                          "Work it out in a variable before this statement.");
        }
        if (!use.field.empty()) {
            use.configuration = *written;
            use.bytes = only_assignment(subject_, part, use.field);
        } else {
            use.bytes = position < parts.size() ? *written : TextRange{written->end, written->end};
        }
        const WrittenStatement::Kind form = subject_.map.statements[*statement].kind;
        const bool follows_other_code =
            form == WrittenStatement::Kind::loop ||
            (form == WrittenStatement::Kind::branch &&
             tokens_.has({subject_.map.ranges[*statement].first, token}, {";"}));
        if (follows_other_code && position < parts.size() && tokens_[part.first] != "0") {
            return refuse(token, "size-has-side-effect",
                          "The launch is in the head of a statement, where its size may not yet be "
                          "known before it.",
                          "Give the launch a statement of its own.");
        }
        if (subject_.map.statements[*statement].may_change_device) {
            return refuse(token, "edit-in-macro",
                          "This statement also changes the device, so the kernel's limit cannot be "
                          "raised before it.",
                          "Set the device in a statement of its own.");
        }
        use.differs_by_build = may_differ_by_build(subject_, *statement);
        use.place = tokens_.place(token);
        use.statement = *statement;
        use.error_check = error_check_at(subject_, token);
        // A macro may expand its argument several times.
        const auto twin = std::ranges::find_if(layout_.uses, [&](const KernelUse& other) {
            return other.place.line == use.place.line && other.place.column == use.place.column;
        });
        if (twin == layout_.uses.end()) layout_.uses.push_back(std::move(use));
    }

    [[nodiscard]] bool holds_only_kernel(const Node& value) const {
        const auto& parts = value.children;
        switch (value.kind) {
            case Node::Kind::function: return subject_.is_kernel(value.function);
            case Node::Kind::constant: return value.number == 0;
            case Node::Kind::cast:
            case Node::Kind::address: return holds_only_kernel(*parts[0]);
            case Node::Kind::conditional:
                return holds_only_kernel(*parts[1]) && holds_only_kernel(*parts[2]);
            default: return false;
        }
    }

    static const syntax::Symbol* target_of(const Node& node) {
        if (node.kind == Node::Kind::declare && !node.children.empty()) return node.symbol;
        return node.kind == Node::Kind::assign ? node.children[0]->symbol : nullptr;
    }

    /// False if the token is not part of a value that goes into a local variable.
    bool read_variable(TokenIndex token) {
        const auto& nodes = tokens_.unit.nodes;
        const auto stores_it = [&](const Node& node) {
            return target_of(node) != nullptr &&
                   target_of(node)->type->kind != syntax::Type::Kind::array &&
                   syntax::bare(*node.children.back()).kind != Node::Kind::call &&
                   syntax::bare(*node.children.back()).kind != Node::Kind::lambda &&
                   TokenRange{node.children.back()->first, node.children.back()->last}.holds(token);
        };
        const auto store = std::ranges::find_if(nodes, stores_it);
        const syntax::Symbol* variable = store != nodes.end() ? target_of(*store) : nullptr;
        if (variable == nullptr || variable->storage != syntax::Symbol::Storage::automatic)
            return false;
        if (!variables_.insert(variable).second) return true;
        std::set<TokenIndex> mentions;
        bool is_declared = false;
        for (const Node& node : nodes) {
            is_declared |= node.kind == Node::Kind::declare && node.symbol == variable;
            if (node.kind == Node::Kind::symbol && node.symbol == variable && node.token != 0)
                mentions.insert(node.token);
            if (target_of(node) != variable || holds_only_kernel(*node.children.back())) continue;
            refuse(node.token, "launch-of-several-kernels",
                   formatted("`{}` may hold this kernel or another, which share a launch.",
                             variable->name),
                   "Give this kernel a launch of its own.");
            return true;
        }
        if (!is_declared || variable->is_reference) return false;
        if (const auto body = subject_.map.body_at(token))
            find_hidden_mentions(subject_, variable->name, subject_.map.statements[*body].range,
                                 layout_);
        for (const TokenIndex mention : mentions) {
            if (tokens_[mention + 1] == "=") continue;
            read_use(mention, {mention, mention},
                     {.kernel = variable->name, .is_through_variable = true});
        }
        return true;
    }

    const Subject& subject_;
    const Tokens& tokens_;
    KernelLayout& layout_;
    std::set<const syntax::Symbol*> variables_;
};

}  // namespace

void find_uses(const Subject& subject, KernelLayout& layout) {
    UseFinder(subject, layout).run();
    std::ranges::stable_sort(layout.uses, {}, [](const KernelUse& use) {
        return std::pair(use.place.line, use.place.column);
    });
}

}  // namespace shmemtune::layout
