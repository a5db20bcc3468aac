#include "advice/tma/patch.h"

#include "advice/tma/drains.h"
#include "support/diff.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune::tma {
namespace {

/// All that a launch says but for its shared memory.
std::vector<std::string> launch_summaries(const KernelLayout& layout) {
    std::vector<std::string> summaries;
    for (const Kernel& kernel : layout.instances) {
        summaries.push_back(kernel.full_name);
        for (const LaunchSite& site : kernel.launches) {
            std::string text = kernel.full_name + site.form + site.stream.text;
            for (const HostValue& value : site.block) text += "," + value.text;
            for (const HostValue& value : site.arguments) text += "," + value.text;
            summaries.push_back(std::move(text));
        }
    }
    std::ranges::sort(summaries);
    return summaries;
}

/// Each round edits the text and reads it again, so that the next sees the kernel as it then is.
class Patcher {
public:
    Patcher(const LaidOutFile& file, const std::string& name, const Request& request)
        : original_(file), name_(name), request_(request), file_(&file) {
        select();
    }

    Patch run() {
        const KernelLayout& first = *layout_;
        const bool was_registered = registers(first);
        check_text(was_registered);
        if (was_registered && patch_.obstacles.empty()) unguard();
        if (patch_.obstacles.empty() && (!was_registered || needs_release())) split_returns();
        make_direct();
        was_registered ? complete() : register_anew();
        if (patch_.obstacles.empty() && file_ != &original_) check_result(first);
        if (patch_.obstacles.empty() && file_ != &original_) patch_.text = file_->text;
        return std::move(patch_);
    }

private:
    [[nodiscard]] Subject subject() const {
        return {*file_, *layout_, request_.target, request_.assumptions, kernels_.back().condition};
    }

    [[nodiscard]] std::size_t original_line(std::size_t line) const {
        return file_ == &original_ ? line : line_before_edit(original_.text, file_->text, line);
    }

    void select() { layout_ = &kernels_.emplace_back(kernel_named(*file_, name_)).layout; }

    void refuse(Obstacles obstacles) {
        for (Obstacle& obstacle : obstacles) {
            if (obstacle.place.file == original_.source.path)
                obstacle.place.line = original_line(obstacle.place.line);
            add_obstacle(patch_.obstacles, std::move(obstacle));
        }
    }

    void commit(const Rewriter& rewriter, const Changes& changes) {
        if (changes.empty() || !patch_.obstacles.empty()) return;
        for (const Change& change : changes)
            patch_.changes.push_back({original_line(change.line), change.what});
        file_ = &edited_.emplace_back(request_.reread(rewriter.text(), plain_name(name_)));
        select();
    }

    [[nodiscard]] bool is_in_device_code(const SourcePlace& place) const {
        const auto statement = statement_at(*file_, place);
        return !statement || std::ranges::none_of(layout_->uses, [&](const KernelUse& use) {
            return body_around(*file_, use.statement) == body_around(*file_, *statement);
        });
    }

    void check_text(bool is_registered) {
        Obstacles obstacles;
        for (const Obstacle& obstacle : layout_->obstacles) {
            // A repair leaves the launches and the amount of shared memory as they are.
            const bool is_about_kernel =
                obstacle.place.line == layout_->place.line || obstacle.id == "divergent-exit" ||
                (obstacle.id == "skipped-code" && is_in_device_code(obstacle.place));
            if (!is_registered || is_about_kernel) add_obstacle(obstacles, obstacle);
        }
        find_unread_code(subject(), obstacles);
        if (!is_registered) find_unsafe_launches(subject(), obstacles);
        refuse(std::move(obstacles));
    }

    void unguard() {
        Obstacles obstacles;
        Rewriter rewriter(*file_);
        Changes changes;
        write_unguarded(subject(), find_leaders_calls(subject(), obstacles), rewriter, changes);
        refuse(std::move(obstacles));
        commit(rewriter, changes);
    }

    [[nodiscard]] bool needs_release() const {
        Draft draft;
        Obstacles obstacles;
        complete_registration(subject(), draft, obstacles);
        return std::ranges::any_of(
            draft.steps, [](const auto& entry) { return entry.second.contains(Step::release); });
    }

    void split_returns() {
        Rewriter rewriter(*file_);
        Changes changes;
        write_plain_returns(subject(), rewriter, changes);
        commit(rewriter, changes);
    }

    void make_direct() {
        if (!patch_.obstacles.empty() || !subject().condition.empty()) return;
        Rewriter rewriter(*file_);
        Changes changes;
        for (DirectCandidate candidate : find_direct_candidates(subject())) {
            using enum DirectCandidate::Others;
            if (candidate.others == unknown && includes(request_.private_buffers, candidate.buffer))
                candidate.others = none;
            if (includes(request_.kept_buffers, candidate.buffer)) candidate.others = some;
            const bool is_made = request_.is_direct && candidate.others != unknown;
            if (is_made)
                write_direct(subject(), candidate, candidate.others == none, rewriter, changes);
            candidate.place.line = original_line(candidate.place.line);
            (is_made ? patch_.made_direct : patch_.left_staged).push_back(std::move(candidate));
        }
        commit(rewriter, changes);
    }

    /// With a body that a macro made, or that is in another file, there are no points to plan at.
    [[nodiscard]] bool has_marks() const {
        return std::ranges::none_of(patch_.obstacles, [&](const Obstacle& one) {
            return one.place.line == layout_->place.line &&
                   is_one_of(one.id, {"edit-in-macro", "kernel-in-header"});
        });
    }

    void finish(Draft& draft, Obstacles obstacles, bool edits_launches) {
        for (const Flow& flow : Trial(subject(), draft)) find_unsafe_calls(flow, obstacles);
        if (obstacles.empty() && patch_.obstacles.empty()) {
            if (auto obstacle = add_drains(subject(), draft))
                obstacles.push_back(std::move(*obstacle));
        }
        refuse(std::move(obstacles));
        if (!patch_.obstacles.empty()) return;
        Rewriter rewriter(*file_);
        Changes changes;
        write_draft(subject(), draft, patch_.donation, rewriter, changes);
        if (edits_launches) write_launches(subject(), patch_.donation, rewriter, changes);
        commit(rewriter, changes);
    }

    void complete() {
        if (!patch_.obstacles.empty()) return;
        Draft draft;
        Obstacles obstacles;
        complete_registration(subject(), draft, obstacles);
        finish(draft, std::move(obstacles), false);
    }

    void register_anew() {
        patch_.donation = request_.donation;
        Draft draft{.donated_bytes = bytes_of(patch_.donation)};
        Obstacles obstacles;
        if (has_marks()) {
            add_registration(subject(), draft, obstacles);
        } else {
            draft.steps[{layout_->body}] = {Step::give};
        }
        const auto stages = [](const Flow& flow) {
            return std::ranges::any_of(flow.events(),
                                       [&](const Event& event) { return flow.may_stage(event); });
        };
        if (std::ranges::none_of(Trial(subject(), draft), stages)) {
            patch_.donation = Donation::barriers_only;
            draft.donated_bytes = bytes_of(patch_.donation);
        }
        finish(draft, std::move(obstacles), true);
    }

    [[nodiscard]] std::string flaw_in_result(const KernelLayout& first) const {
        for (const std::string& error : file_->errors) {
            if (!includes(original_.errors, error)) return "it would not compile: " + error;
        }
        if (launch_summaries(*layout_) != launch_summaries(first))
            return "a launch would change in more than its shared memory";
        const std::vector<KernelUse>& uses = layout_->uses;
        for (std::size_t i = 1; i < uses.size() && !registers(first); ++i) {
            if (uses[i - 1].kind == KernelUse::Kind::limit &&
                uses[i].kind == KernelUse::Kind::launch && uses[i - 1].kernel == uses[i].kernel &&
                uses[i - 1].instances != uses[i].instances)
                return "the limit would be raised for another instance of the template than is "
                       "launched";
        }
        Draft draft;
        Obstacles obstacles;
        find_unread_code(subject(), obstacles);
        const bool is_whole =
            find_leaders_calls(subject(), obstacles).empty() && registers(*layout_);
        complete_registration(subject(), draft, obstacles);
        for (const Flow& flow : Trial(subject(), draft)) find_unsafe_calls(flow, obstacles);
        if (!obstacles.empty()) return obstacles[0].message;
        return !is_whole || add_drains(subject(), draft) || !draft.steps.empty()
                   ? "it would not keep to the protocol"
                   : "";
    }

    void check_result(const KernelLayout& first) {
        const std::string flaw = flaw_in_result(first);
        if (flaw.empty()) return;
        const bool is_template = !first.template_parameters.empty() && !first.uses.empty();
        patch_.obstacles.push_back({"patch-failed-its-check",
                                    sentence("The patch was drafted and read again, and " + flaw),
                                    is_template ? "Give each launch a statement of its own, with "
                                                  "its template arguments written out."
                                                : "Patch the kernel by hand.",
                                    is_template ? first.uses[0].place : first.place});
    }

    const LaidOutFile& original_;
    const std::string& name_;
    const Request& request_;
    const LaidOutFile* file_;
    const KernelLayout* layout_ = nullptr;
    std::deque<LoneInstance> kernels_;
    std::deque<LaidOutFile> edited_;
    Patch patch_;
};

}  // namespace

bool registers(const KernelLayout& layout) {
    return std::ranges::any_of(layout.instances, [](const Kernel& kernel) {
        return has_call(kernel.body, {ApiOperation::give_smem});
    });
}

bool has_tma_calls(const KernelLayout& layout) {
    using enum ApiOperation;
    return std::ranges::any_of(layout.instances, [](const Kernel& kernel) {
        return has_call(kernel.body, {put, get, put_signal, give_smem});
    });
}

Patch patch_kernel(const LaidOutFile& file, const std::string& name, const Request& request) {
    return Patcher(file, name, request).run();
}

LoneInstance kernel_named(const LaidOutFile& file, std::string_view name) {
    const auto found =
        std::ranges::find(file.kernels, name.substr(0, name.find('<')), &KernelLayout::name);
    if (found != file.kernels.end()) {
        if (found->name == name) return {*found};
        if (auto lone = lone_instance(*found, name)) return std::move(*lone);
    }
    throw InputError(
        file.source.path, 0,
        formatted("{} was lost when the patch was read again; nothing was changed", name));
}

std::string plain_name(std::string_view name) {
    name = trim(name.substr(0, name.find('<')));
    return std::string(name.substr(name.rfind(':') + 1));
}

}  // namespace shmemtune::tma
