#include "source/layout/lay_out.h"

#include "source/layout/parts.h"
#include "source/lower/lower.h"

namespace shmemtune {
namespace {

using namespace layout;

bool is_called_only_from(const Subject& subject, const Function& helper) {
    for (TokenIndex token = 1; token < subject.tokens.size(); ++token) {
        if (subject.tokens[token] == helper.name && !subject.reaches(token)) return false;
    }
    return true;
}

bool has_put(const Tokens& tokens, const Function& function) {
    for (TokenIndex token = function.first; token != 0 && token <= function.last; ++token) {
        if (tokens[token].starts_with("nvshmem") && contains(tokens[token], "_put")) return true;
    }
    return false;
}

StatementMarks marks_for(const Subject& subject) {
    std::vector<TokenRange> own{{subject.kernel.first, subject.kernel.last}};
    const auto is_shared_helper = [&](const Function* function) {
        return !function->is_lambda && !function->is_kernel && !function->is_prelude &&
               !is_called_only_from(subject, *function);
    };
    // Another kernel could get to the one that puts through any helper that it shares.
    const auto may_lead_to = [&](const Function* caller, const Function* helper) {
        return caller == helper ||
               subject.tokens.has({caller->first, caller->last}, {helper->name});
    };
    for (const Function* function : subject.reached) {
        if (function->is_kernel || !has_put(subject.tokens, *function)) continue;
        const bool is_shared = std::ranges::any_of(subject.reached, [&](const Function* caller) {
            return may_lead_to(caller, function) && is_shared_helper(caller);
        });
        if (!is_shared && !function->is_lambda) own.push_back({function->first, function->last});
    }
    return [&subject, own](TokenIndex token) {
        const bool is_own =
            std::ranges::any_of(own, [&](TokenRange one) { return one.holds(token); });
        return is_own ? subject.map.at(token) : std::nullopt;
    };
}

void check_definition(const Subject& subject, KernelLayout& layout) {
    const Tokens& tokens = subject.tokens;
    const Function& kernel = subject.kernel;
    const auto refuse = [&](const char* id, const char* message, const char* fix) {
        layout.obstacles.push_back({id, message, fix, layout.place});
    };
    const auto body = subject.map.body_at(kernel.body->first);
    if (tokens.unit.tokens[kernel.token].file != 0) {
        refuse("kernel-in-header", "The kernel is defined in another file than the named one.",
               "Move it into the file that launches it, or patch it by hand.");
    } else if (!body || !tokens.is_written(kernel.token) ||
               !tokens.is_written(kernel.body->first) || !tokens.is_written(kernel.body->last)) {
        refuse("edit-in-macro", "A macro makes the kernel, and may make others.",
               "Write the kernel out, or patch the macro by hand.");
    }
    layout.body = body.value_or(0);
    const auto is_namesake = [&](const Function& other) {
        const bool is_specialisation =
            &syntax::definition_of(other) == &other && other.pattern == nullptr;
        return other.is_kernel && &other != &kernel && is_specialisation &&
               other.full_name.substr(0, other.full_name.find('<')) == layout.name;
    };
    if (std::ranges::any_of(tokens.unit.functions, is_namesake)) {
        refuse("overloaded-kernel",
               "Several kernels have this name, so their launches cannot be told apart.",
               "Give each overload or specialisation a name of its own.");
    }
}

KernelLayout lay_out_kernel(const Tokens& tokens, const StatementMap& map, const Function& kernel,
                            const SourceFile& source) {
    KernelLayout layout{.name = kernel.full_name.substr(0, kernel.full_name.find('<')),
                        .place = tokens.place(kernel.token)};
    Subject subject{tokens, map, kernel};
    const std::vector<const Function*> alone{&kernel};
    const auto& instances = kernel.instances.empty() ? alone : kernel.instances;
    for (const Function* instance : instances)
        subject.reached.merge(lower_kernel(tokens.unit, *instance).reached);
    const StatementMarks marks = marks_for(subject);
    for (const Function* instance : instances) {
        Kernel marked = lower_kernel(tokens.unit, *instance, marks).kernel;
        const auto plain = std::ranges::find_if(source.kernels, [&](const Kernel& other) {
            return other.full_name == marked.full_name && other.place.line == marked.place.line;
        });
        if (plain == source.kernels.end()) continue;
        marked.launches = plain->launches;
        marked.gaps = plain->gaps;
        layout.instances.push_back(std::move(marked));
    }
    for (const std::string_view name : template_parameters(tokens, kernel.token))
        layout.template_parameters.emplace_back(name);
    check_definition(subject, layout);
    find_uses(subject, layout);
    find_hidden_code(subject, layout);
    find_copies(subject, layout);
    return layout;
}

}  // namespace

LaidOutFile lay_out(const syntax::Unit& unit, SourceFile source, std::string_view name) {
    const Tokens tokens(unit);
    StatementMap map(tokens);
    LaidOutFile file{std::move(source), std::string(tokens.text)};
    for (const Function& function : unit.functions) {
        if (function.is_kernel && function.pattern == nullptr && function.body != nullptr &&
            (name.empty() || function.name == name))
            file.kernels.push_back(lay_out_kernel(tokens, map, function, file.source));
    }
    for (const syntax::Remark& error : unit.errors) file.errors.push_back(error.text);
    file.statements = std::move(map.statements);
    return file;
}

}  // namespace shmemtune
