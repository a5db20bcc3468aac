#include "advice/tma/edits.h"
#include "source/raw_text.h"
#include "support/format.h"

namespace shmemtune::tma {
namespace {

using Form = WrittenStatement::Kind;
using Uses = std::vector<const KernelUse*>;

std::string as_operand(std::string_view expression) {
    int depth = 0;
    for (const std::string_view piece : code_pieces(expression)) {
        depth += piece == "(" || piece == "[" ? 1 : piece == ")" || piece == "]" ? -1 : 0;
        if (depth == 0 && piece.find_first_of("<>?&|^=") != std::string_view::npos)
            return formatted("({})", expression);
    }
    return std::string(expression);
}

/// The edits in one host function.
class LaunchEditor {
public:
    LaunchEditor(const Subject& subject, std::size_t body, Uses uses, Rewriter& rewriter)
        : subject_(subject),
          statements_(subject.file.statements),
          body_(body),
          uses_(std::move(uses)),
          rewriter_(rewriter),
          bytes_(rewriter.new_name("tma_bytes", body)) {}

    void write(Donation donation, Changes& changes) {
        const KernelUse* limit = limit_for_all();
        std::erase_if(uses_, [&](const KernelUse* use) {
            return use->kind == KernelUse::Kind::limit && use != limit;
        });
        if (uses_.empty()) return;
        const std::optional<std::size_t> declared = declare_bytes(donation);
        if (declared && is_one_limit_enough(*declared)) raise_limit(*uses_[0], *declared, bytes_);
        for (const KernelUse* use : uses_) {
            if (limit != nullptr) {
                rewriter_.replace_argument(use->statement, use->bytes, grown(own_bytes(*use)));
            } else {
                raise_limit(*use, anchor_of(*use),
                            use->field.empty() ? grow_argument(*use) : grow_field(*use));
            }
            changes.push_back({use->place.line, use->kind == KernelUse::Kind::launch ? "launch"
                                                : use->kind == KernelUse::Kind::grid_query
                                                    ? "grid query"
                                                    : "shared-memory limit"});
        }
    }

private:
    [[nodiscard]] std::string_view text_of(std::size_t statement) const {
        return statements_[statement].range.in(subject_.file.text);
    }

    [[nodiscard]] bool mentions(std::size_t statement,
                                std::initializer_list<std::string_view> names) const {
        return std::ranges::any_of(code_pieces(text_of(statement)),
                                   [&](auto piece) { return includes(names, piece); });
    }

    [[nodiscard]] bool has_labels(std::size_t braces) const {
        return std::ranges::any_of(statements_[braces].children, [&](std::size_t child) {
            return statements_[child].kind == Form::label;
        });
    }

    /// Whether the first statement has run, in every build, whenever the second does.
    [[nodiscard]] bool precedes(std::size_t first, std::size_t second) const {
        const std::size_t parent = *statements_[first].parent;
        const TextRange between{statements_[first].range.begin, statements_[second].range.begin};
        return between.begin <= between.end && statements_[parent].kind == Form::braces &&
               statements_[parent].range.holds(between.end) && !has_labels(parent) &&
               !includes(code_pieces(between.in(subject_.file.text)), "#");
    }

    [[nodiscard]] std::string own_bytes(const KernelUse& use) const {
        const std::string_view text = use.bytes.in(subject_.file.text);
        return is_one_of(text, {"0", "0u", "0ul", "(size_t)0", "size_t(0)"}) ? ""
                                                                             : std::string(text);
    }

    [[nodiscard]] std::string grown(const std::string& own) const {
        if (own.empty()) return bytes_;
        if (!uses_dynamic_shared(subject_.layout) || parse_count(own).value_or(1) % 128 == 0)
            return as_operand(own) + " + " + bytes_;
        return formatted("({} + 127) / 128 * 128 + {}", as_operand(own), bytes_);
    }

    /// The author's own call, if it names the very amount that every use of the kernel does.
    [[nodiscard]] const KernelUse* limit_for_all() const {
        const KernelUse* first = uses_[0];
        const auto is_served = [&](const KernelUse* use) {
            return use == first || (use->kind != KernelUse::Kind::limit && use->field.empty() &&
                                    !use->bytes.is_empty() && use->kernel == first->kernel &&
                                    own_bytes(*use) == own_bytes(*first) &&
                                    precedes(first->statement, use->statement));
        };
        const bool serves_all =
            first->kind == KernelUse::Kind::limit && !first->is_through_variable &&
            uses_.size() == subject_.layout.uses.size() && std::ranges::all_of(uses_, is_served);
        return serves_all ? first : nullptr;
    }

    /// With one amount throughout, the limit need not be set anew for each launch.
    [[nodiscard]] bool is_limit_constant() const {
        return std::ranges::all_of(subject_.layout.uses, [&](const KernelUse& use) {
            return use.kind != KernelUse::Kind::limit && use.field.empty() &&
                   own_bytes(use).empty();
        });
    }

    [[nodiscard]] std::size_t anchor_of(const KernelUse& use) const {
        std::size_t anchor = use.statement;
        if (!is_limit_constant() || use.is_through_variable) return anchor;
        for (auto at = statements_[anchor].parent; at; at = statements_[*at].parent) {
            const WrittenStatement& outer = statements_[*at];
            if (outer.kind == Form::braces) continue;
            if (outer.kind != Form::loop || !outer.is_editable || outer.may_change_device ||
                mentions(*at, {"#"}) ||
                (contains(use.kernel, "<") &&
                 mentions(*at, {"const", "constexpr", "using", "typedef"})))
                break;
            anchor = *at;
        }
        return anchor;
    }

    [[nodiscard]] Lines checked_call(const KernelUse& use, std::size_t before,
                                     const std::string& function,
                                     const std::vector<std::string>& arguments) const {
        const bool is_checked = !use.error_check.empty();
        return rewriter_.style().call(statements_[before].range.begin,
                                      (is_checked ? use.error_check + "(" : "") + function + "(",
                                      arguments, is_checked ? "));" : ");");
    }

    Lines ask_device() {
        const KernelUse& use = *uses_[0];
        const std::string device = rewriter_.new_name("tma_device", body_);
        const std::string most = rewriter_.new_name("tma_most", body_);
        const std::string kernel = rewriter_.new_name("tma_kernel", body_);
        Lines lines{"// TMA gets all the shared memory that a CTA can have.",
                    formatted("int {} = 0, {} = 0;", device, most),
                    formatted("cudaFuncAttributes {} = {{}};", kernel)};
        const auto call = [&](const std::string& function,
                              const std::vector<std::string>& arguments) {
            std::ranges::move(checked_call(use, anchor_of(use), function, arguments),
                              std::back_inserter(lines));
        };
        call("cudaGetDevice", {"&" + device});
        call("cudaDeviceGetAttribute",
             {"&" + most, "cudaDevAttrMaxSharedMemoryPerBlockOptin", device});
        call("cudaFuncGetAttributes", {"&" + kernel, use.kernel});
        lines.push_back(formatted("const size_t {} = ({} - {}.sharedSizeBytes) / 128 * 128;",
                                  bytes_, most, kernel));
        return lines;
    }

    /// Returns the statement that it stands before, unless that is the function's first.
    std::optional<std::size_t> declare_bytes(Donation donation) {
        const Lines declaration =
            donation == Donation::all
                ? ask_device()
                : Lines{formatted("const size_t {} = {};", bytes_, ask_for(donation))};
        const auto serves_all = [&](std::size_t statement) {
            return statements_[statement].is_editable &&
                   std::ranges::all_of(uses_, [&](const KernelUse* use) {
                       return precedes(statement, anchor_of(*use)) &&
                              (use->bytes.is_empty() ||
                               statements_[statement].range.begin <= use->bytes.begin);
                   });
        };
        // A goto may not pass a declaration.
        for (std::size_t at = anchor_of(*uses_[0]); at != body_ && !mentions(body_, {"goto"});
             at = *statements_[at].parent) {
            const std::vector<std::size_t>& row = statements_[*statements_[at].parent].children;
            for (auto one = std::ranges::find(row.rbegin(), row.rend(), at); one != row.rend();
                 ++one) {
                if (!serves_all(*one)) continue;
                rewriter_.insert_before(*one, declaration);
                return *one;
            }
        }
        rewriter_.insert_at_start(body_, declaration);
        return std::nullopt;
    }

    void declare_before(const KernelUse& use, const Lines& lines) {
        const WrittenStatement& statement = statements_[use.statement];
        if (!is_declaration(subject_.file, use.statement) &&
            (has_labels(*statement.parent) || mentions(body_, {"goto"})))
            rewriter_.enclose(use.statement);
        rewriter_.insert_before(use.statement, lines);
    }

    std::string grow_argument(const KernelUse& use) {
        std::string amount = grown(own_bytes(use));
        if (amount != bytes_) {
            const std::string name = rewriter_.new_name("smem_with_tma", body_);
            declare_before(use, rewriter_.style().assignment(statements_[use.statement].range.begin,
                                                             formatted("const size_t {} =", name),
                                                             amount + ";"));
            amount = name;
        }
        rewriter_.replace_argument(use.statement, use.bytes, amount);
        return amount;
    }

    std::string grow_field(const KernelUse& use) {
        const std::string pointer(use.configuration.in(subject_.file.text));
        if (!use.bytes.is_empty()) {
            rewriter_.replace(use.bytes, grown(own_bytes(use)));
            return formatted("{}.{}", trim(pointer.substr(1)), use.field);
        }
        // A copy leaves alone whatever else fills or uses the struct.
        const std::string copy = rewriter_.new_name("tma_config", body_);
        const std::string field = copy + "." + use.field;
        declare_before(
            use, {formatted("auto {} = {};", copy,
                            pointer[0] == '&' ? pointer.substr(1) : "*" + as_operand(pointer)),
                  uses_dynamic_shared(subject_.layout) ? formatted("{} = {};", field, grown(field))
                                                       : formatted("{} += {};", field, bytes_)});
        rewriter_.replace(use.configuration, "&" + copy);
        return field;
    }

    /// From the start of one statement to the end of another, or of any loop around that.
    [[nodiscard]] bool may_change_device(std::size_t first, std::size_t last) const {
        TextRange span{statements_[first].range.begin, statements_[last].range.end};
        for (auto at = statements_[last].parent; at; at = statements_[*at].parent) {
            if (statements_[*at].kind == Form::loop) span.end = statements_[*at].range.end;
        }
        return std::ranges::any_of(statements_, [&](const WrittenStatement& statement) {
            return statement.may_change_device && span.holds(statement.range.begin);
        });
    }

    [[nodiscard]] bool is_one_limit_enough(std::size_t statement) const {
        const auto is_alike = [&](const KernelUse* use) {
            return use->kernel == uses_[0]->kernel && !use->is_through_variable &&
                   !contains(use->kernel, "<");
        };
        return is_limit_constant() && std::ranges::all_of(uses_, is_alike) &&
               !may_change_device(statement, uses_.back()->statement);
    }

    void raise_limit(const KernelUse& use, std::size_t anchor, const std::string& amount) {
        const auto serves = [&](const auto& earlier) {
            return !may_change_device(earlier.second, anchor) && earlier.first == use.kernel &&
                   !contains(use.kernel, "<") && precedes(earlier.second, anchor);
        };
        if (is_limit_constant() && !use.is_through_variable && std::ranges::any_of(raised_, serves))
            return;
        raised_.emplace_back(use.kernel, anchor);
        rewriter_.insert_before(
            anchor,
            checked_call(use, anchor, "cudaFuncSetAttribute",
                         {use.kernel, "cudaFuncAttributeMaxDynamicSharedMemorySize", amount}));
    }

    const Subject& subject_;
    const std::vector<WrittenStatement>& statements_;
    std::size_t body_;
    Uses uses_;
    Rewriter& rewriter_;
    std::string bytes_;
    std::vector<std::pair<std::string, std::size_t>> raised_;  ///< A kernel, and before what.
};

}  // namespace

void write_launches(const Subject& subject, Donation donation, Rewriter& rewriter,
                    Changes& changes) {
    std::map<std::size_t, Uses> by_function;
    for (const KernelUse& use : subject.layout.uses)
        by_function[body_around(subject.file, use.statement)].push_back(&use);
    for (auto& [body, uses] : by_function)
        LaunchEditor(subject, body, std::move(uses), rewriter).write(donation, changes);
}

}  // namespace shmemtune::tma
