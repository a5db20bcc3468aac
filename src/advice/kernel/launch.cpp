#include "advice/kernel/launch.h"

#include "advice/kernel/algebra.h"
#include "support/format.h"

namespace shmemtune::symbolic {
namespace {

using Count = std::optional<std::int64_t>;

constexpr std::size_t longest_host_expression = 200;
constexpr std::int64_t most_blocks = std::numeric_limits<std::int32_t>::max();

/// Works out a host expression such as `(n + 255) / 256` from assumed names.
class HostArithmetic {
public:
    HostArithmetic(std::string_view text, Launch& launch) : rest_(text), launch_(launch) {}

    Count result() {
        const Count number = chain("+-");
        return trim(rest_).empty() ? number : std::nullopt;
    }

private:
    char take(std::string_view symbols) {
        rest_ = trim(rest_);
        if (rest_.empty() || !includes(symbols, rest_[0])) return 0;
        const char symbol = rest_[0];
        rest_.remove_prefix(1);
        return symbol;
    }

    Count chain(std::string_view symbols) {
        const auto operand = [&] { return symbols == "+-" ? chain("*/%") : primary(); };
        Count left = operand();
        while (const char symbol = take(symbols)) {
            const Count right = operand();
            if (!left || !right || (right == 0 && (symbol == '/' || symbol == '%'))) return {};
            left =
                algebra_.apply({&symbol, 1}, {algebra_.constant(*left), algebra_.constant(*right)})
                    ->number();
        }
        return left;
    }

    Count primary() {
        if (take("(")) {
            const Count inner = chain("+-");
            return take(")") ? inner : std::nullopt;
        }
        const std::string_view word = rest_.substr(0, rest_.find_first_of(" +-*/%()"));
        rest_.remove_prefix(word.size());
        const auto count = parse_count(word);
        return count ? Count(*count) : launch_.assumed(word);
    }

    std::string_view rest_;
    Launch& launch_;
    Algebra algebra_{1};
};

bool mentions(const Expression& expression, std::string_view builtin) {
    if (expression.kind == Expression::Kind::builtin) return expression.name == builtin;
    return std::ranges::any_of(
        expression.operands, [&](const Expression& operand) { return mentions(operand, builtin); });
}

bool mentions(const std::vector<Statement>& body, std::string_view builtin) {
    return std::ranges::any_of(body, [&](const Statement& statement) {
        return mentions(statement.body, builtin) || mentions(statement.other, builtin) ||
               std::ranges::any_of(statement.operands, [&](const Expression& operand) {
                   return mentions(operand, builtin);
               });
    });
}

}  // namespace

std::optional<std::int64_t> volume_of(const Dimensions& dimensions) {
    Range volume{1, 1};
    for (const Count& size : dimensions) {
        if (!size) return std::nullopt;
        volume = volume * Range{*size, *size};
    }
    return volume.most;
}

Launch::Launch(const Kernel& kernel, const LaunchSite* site, const Assumptions& assumptions)
    : assumptions_(&assumptions) {
    const auto dimension = [&](std::string_view size, std::string_view index, std::size_t axis,
                               const HostValue* written, std::int64_t most) -> Count {
        Count number = written ? number_of(*written) : std::nullopt;
        if (!number) number = assumed(formatted("{}.{}", size, "xyz"[axis]));
        if (number && *number >= 1 && *number <= most) return number;
        // A kernel that never asks for its y or z is taken to have none, unless the launch sets
        // one.
        const bool is_set =
            index == "threadIdx" && written != nullptr && !written->text.empty() &&
            (site->block[0].number || !written->text.ends_with(formatted(".{}", "xyz"[axis])));
        if (axis > 0 && !is_set && !mentions(kernel.body, formatted("{}.{}", index, "xyz"[axis])))
            return 1;
        return std::nullopt;
    };
    constexpr auto limit = static_cast<std::int64_t>(most_threads);
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
        grid[axis] =
            dimension("gridDim", "blockIdx", axis, site ? &site->grid[axis] : nullptr, most_blocks);
        block[axis] =
            dimension("blockDim", "threadIdx", axis, site ? &site->block[axis] : nullptr, limit);
    }
    if (volume_of(block) > limit) block = {};
    const int bound = kernel.most_threads.value_or(0);
    threads = volume_of(block).value_or(bound > 0 && bound < limit ? bound : limit);
    if (site) shared_bytes = number_of(site->shared_bytes);

    for (std::size_t position = 0; position < kernel.parameters.size(); ++position) {
        const std::vector<std::size_t>& fields = kernel.parameters[position];
        for (const std::size_t field : fields) {
            if (kernel.variables[field].is_pointer) continue;
            Count number = assumed(kernel.variables[field].name);
            if (!number && site && fields.size() == 1 && position < site->arguments.size())
                number = number_of(site->arguments[position]);
            if (number) arguments[field] = *number;
        }
    }
}

std::optional<std::int64_t> Launch::assumed(std::string_view name) {
    const auto found = assumptions_->find(name);
    if (found == assumptions_->end()) return std::nullopt;
    assumptions_used.insert(found->first);
    return found->second;
}

std::optional<std::int64_t> Launch::number_of(const HostValue& value) {
    if (value.number || assumptions_->empty()) return value.number;
    if (const Count number = assumed(value.text)) return number;
    if (value.text.size() > longest_host_expression) return std::nullopt;
    return HostArithmetic(value.text, *this).result();
}

bool Launch::is_like(const Launch& other) const {
    return grid == other.grid && block == other.block && shared_bytes == other.shared_bytes &&
           arguments == other.arguments;
}

}  // namespace shmemtune::symbolic
