#include "source/audit.h"

#include "nvshmem/api.h"
#include "source/raw_text.h"
#include "source/reading.h"
#include "source/token_launch.h"
#include "support/format.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using syntax::Function;
using syntax::Remark;
using syntax::TokenIndex;

bool holds(const Function& function, TokenIndex token) {
    return function.first != 0 && function.first <= token && token <= function.last;
}

/// A macro that is used once counts once.
void add_gap_once(std::vector<Gap>& gaps, const Gap& gap) {
    const auto is_same = [&](const Gap& other) {
        return other.id == gap.id && other.place.line == gap.place.line &&
               other.place.file == gap.place.file && other.message == gap.message;
    };
    if (std::ranges::none_of(gaps, is_same)) gaps.push_back(gap);
}

class Audit {
public:
    Audit(const syntax::Unit& unit, const HostSide& host, std::vector<LoweredKernel>& kernels)
        : unit_(unit), host_(host), kernels_(kernels) {}

    std::vector<Gap> run() {
        check_headers();
        check_errors();
        check_skipped_regions();
        for (TokenIndex token = 1; token < unit_.tokens.size(); ++token) check_token(token);
        for (const Gap& gap : host_.gaps) add_gap_once(gaps_, gap);
        check_language();
        return std::move(gaps_);
    }

private:
    [[nodiscard]] std::string_view text(std::size_t token) const {
        return token < unit_.tokens.size() ? unit_.tokens[token].text : "";
    }

    [[nodiscard]] SourcePlace place_of(const Remark& remark) const {
        return syntax::place_at(unit_, remark.file, remark.offset);
    }

    static bool reaches(const LoweredKernel& kernel, TokenIndex token) {
        return std::ranges::any_of(kernel.reached, [&](auto* f) { return holds(*f, token); });
    }

    /// False if no kernel reaches the token.
    bool add_to_kernels(TokenIndex token, const Gap& gap) {
        bool is_reached = false;
        for (LoweredKernel& kernel : kernels_) {
            if (!reaches(kernel, token)) continue;
            add_gap_once(kernel.kernel.gaps, gap);
            is_reached = true;
        }
        return is_reached;
    }

    void add(TokenIndex token, const Gap& gap) {
        if (!add_to_kernels(token, gap)) add_gap_once(gaps_, gap);
    }

    /// The error that most likely lost the token: the nearest one.
    [[nodiscard]] std::string cause(TokenIndex token) const {
        const auto distance = [&](const Remark& error) {
            return std::abs(std::int64_t{error.token} - token);
        };
        const auto nearest = std::ranges::min_element(unit_.errors, {}, distance);
        if (nearest == unit_.errors.end()) return {};
        const SourcePlace place = place_of(*nearest);
        return formatted(" ({}:{}: {})", place.file.substr(place.file.rfind('/') + 1), place.line,
                         nearest->text);
    }

    void check_headers() {
        std::set<std::string> named;
        for (const Remark& header : unit_.missing_headers) {
            if (!named.insert(header.text).second) continue;
            gaps_.push_back({"missing-include",
                             header.text + " was not found; name its folder with -I",
                             place_of(header)});
        }
    }

    /// Later errors mostly follow from the first, so each kernel gets one gap.
    void check_errors() {
        // A project's own copy of an API function is not followed, so its body may be broken.
        std::set<std::string_view> own_api;
        for (const Function& function : unit_.functions) {
            if (!function.is_prelude && describe_api(function.name)) own_api.insert(function.name);
        }
        for (LoweredKernel& kernel : kernels_) {
            const Remark* first = nullptr;
            std::set<std::string_view> messages;
            for (const Remark& error : unit_.errors) {
                if (!reaches(kernel, error.token) || own_api.contains(text(error.token))) continue;
                messages.insert(error.text);
                if (first == nullptr) first = &error;
            }
            std::vector<Gap>& gaps = kernel.kernel.gaps;
            if (first != nullptr) {
                const std::size_t others = messages.size() - 1;
                const std::string more = others > 0 ? formatted(" (and {} more)", others) : "";
                gaps.insert(gaps.begin(), {"parse-error", first->text + more, place_of(*first)});
            } else if (kernel.first_error != 0) {
                gaps.insert(gaps.begin(), {"parse-error",
                                           "this uses a declaration that has an error" +
                                               cause(kernel.first_error),
                                           syntax::place_of(unit_, kernel.first_error)});
            }
        }
    }

    void check_skipped_regions() {
        for (const Remark& region : unit_.skipped_regions) {
            const std::string item = first_item_of_interest(region.text);
            if (item.empty()) continue;
            const std::string_view directive = trim(split(region.text, '\n')[0]).substr(0, 200);
            const Gap gap{"skipped-code",
                          formatted("the code under `{}` is skipped, and holds {}; -D decides that",
                                    directive, item),
                          place_of(region)};
            // The token is the last before the region, so it may be a function's closing brace.
            bool is_reached = false;
            for (LoweredKernel& kernel : kernels_) {
                const auto surrounds = [&](const Function* function) {
                    return holds(*function, region.token) && region.token < function->last;
                };
                if (std::ranges::none_of(kernel.reached, surrounds)) continue;
                add_gap_once(kernel.kernel.gaps, gap);
                is_reached = true;
            }
            if (!is_reached) add_gap_once(gaps_, gap);
        }
    }

    void check_token(TokenIndex token) {
        const std::string_view word = text(token);
        const auto gap = [&](std::string id, const std::string& what) {
            return Gap{std::move(id), what + " was lost to an error" + cause(token),
                       syntax::place_of(unit_, token)};
        };
        if (word == "<<<" ||
            (word.size() > 8 && text(token + 1) == "(" && is_launch_function(word))) {
            check_launch(token);
        } else if (unit_.tokens[token].is_in_tree) {
            return;
        } else if (word == "return") {
            if (std::ranges::any_of(kernels_, [&](auto& k) { return reaches(k, token); })) {
                add_to_kernels(token, gap("lost-return", "a return"));
            }
        } else if (word == "annotate" && trim(text(token + 2), "\"") == syntax::kernel_mark) {
            add_gap_once(gaps_, gap("lost-kernel", "a kernel"));
        } else if (text(token + 1) == "(" || text(token + 1) == "<") {
            const bool is_scoped = token > 2 && text(token - 2) == "nvshmemx";
            if (!word.starts_with("nvshmem") && !word.starts_with("tile_")) return;
            const std::string name = (word[0] == 't' ? "nvshmemx::" : "") + std::string(word);
            if (describe_api(name) || (is_scoped && word[0] == 't')) {
                add(token, gap("lost-call", "a call of " + name));
            }
        }
    }

    void check_launch(TokenIndex token) {
        if (host_.understood_launches.contains(token) || declared_names_.contains(token)) return;
        const SourcePlace place = syntax::place_of(unit_, token);
        const std::string_view form = text(token);
        if (form.starts_with("cuLaunch") || form.starts_with("cudaGraph")) {
            if (std::ranges::find(gaps_, "driver-launch", &Gap::id) != gaps_.end()) return;
            gaps_.push_back(
                {"driver-launch",
                 formatted("{} takes a handle, so which kernel it starts is unknown", form),
                 place});
        } else if (form == "<<<" && add_launch_from_tokens(unit_, token, kernels_)) {
            add_gap_once(gaps_, {"partial-launch",
                                 "this launch was read from its text alone" + cause(token), place});
        } else {
            const bool is_parsed = unit_.errors.empty() || unit_.tokens[token].is_in_tree;
            add_gap_once(gaps_, {"lost-launch",
                                 is_parsed ? "which kernel this launches is not known"
                                           : "a launch could not be followed" + cause(token),
                                 place});
        }
    }

    void check_language() {
        const auto is_users = [](const Function& f) { return !f.is_prelude && f.body != nullptr; };
        if (unit_.errors.empty() || std::ranges::any_of(unit_.functions, is_users)) return;
        gaps_.push_back({"not-cuda", "this does not read as CUDA or C++: " + unit_.errors[0].text,
                         place_of(unit_.errors[0])});
    }

    [[nodiscard]] std::set<TokenIndex> declared_names() const {
        std::set<TokenIndex> names;
        for (const Function& function : unit_.functions) names.insert(function.token);
        return names;
    }

    const syntax::Unit& unit_;
    const HostSide& host_;
    std::vector<LoweredKernel>& kernels_;
    const std::set<TokenIndex> declared_names_ = declared_names();
    std::vector<Gap> gaps_;
};

}  // namespace

std::vector<Gap> audit(const syntax::Unit& unit, const HostSide& host,
                       std::vector<LoweredKernel>& kernels) {
    return Audit(unit, host, kernels).run();
}

}  // namespace shmemtune
