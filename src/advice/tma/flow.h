#pragma once

#include <deque>

#include "advice/lint/inspection.h"
#include "advice/tma/draft.h"
#include "advice/tma/points_to.h"

namespace shmemtune::tma {

/// The threads that a barrier joins, or that may know that a call has returned.
enum class Group { thread, warp, block };

/// The group that waits at the start of the event.
Group barrier_of(const Event& event);
bool joins_block(const Event& event);

/// The threads that make one call of this scope. A warpgroup counts as a warp.
Group group_of(Scope scope);

/// Anywhere in the statements, also where it cannot run.
bool has_call(const std::vector<Statement>& body, Operations operations);

bool is_mark(const Event& event);
/// Whether a draft put it there.
bool is_drafted(const Event& event);
bool is_uniform(const Event& event);
bool is_transfer(const Event& event);

/// One launch of a drafted kernel, with what is in force at each event.
class Flow {
public:
    Flow(KernelProfile profile, const Target& target);

    [[nodiscard]] const std::vector<Event>& events() const { return profile_.events; }
    [[nodiscard]] const KernelProfile& profile() const { return profile_; }
    [[nodiscard]] std::size_t index_of(const Event& event) const;

    /// Those that can follow or precede, up to and with the first on each path that passes `stop`.
    [[nodiscard]] Events after(const Event& event, const EventTest& stop) const;
    [[nodiscard]] Events before(const Event& event, const EventTest& stop) const;

    /// The written statements around the event, outermost first, through helpers.
    [[nodiscard]] const std::vector<std::size_t>& enclosing(const Event& event) const;

    [[nodiscard]] bool may_be_registered(const Event& event) const;

    /// These hold unless a fact rules the route out, whatever the addresses turn out to be.
    [[nodiscard]] bool may_stage(const Event& event) const;
    [[nodiscard]] bool may_go_direct(const Event& event) const;
    [[nodiscard]] bool may_use_tma(const Event& event) const;
    [[nodiscard]] bool may_write_shared(const Event& event) const;

    /// Whether the patch must hold on 3.7.
    [[nodiscard]] bool may_be_oldest() const;

    const Target& target;
    const PointsTo points_to;

private:
    void enclose(const std::vector<Statement>& body, std::vector<std::size_t> open);
    [[nodiscard]] Events walk(const Event& event, bool is_forward, const EventTest& stop) const;

    KernelProfile profile_;
    std::vector<std::vector<std::size_t>> previous_;
    std::unordered_map<const Statement*, std::vector<std::size_t>> enclosing_;
    std::vector<bool> is_registered_;
    bool has_staging_tile_ = false;
};

/// What every part of a plan starts from.
struct Subject {
    const LaidOutFile& file;
    const KernelLayout& layout;
    const Target& target;
    const Assumptions& assumptions;
    std::string condition;  ///< What every edit stands under, if only one instance is patched.
};

bool is_name(std::string_view piece);
/// By its text: a type, and then a name.
bool is_declaration(const LaidOutFile& file, std::size_t statement);

/// Only the block sizes of the launches are trusted: other arguments change from run to run, and
/// from one edit of the program to the next.
Kernel with_general_launches(const Subject& subject, Kernel kernel);

/// Every instance and launch of a kernel under one draft.
class Trial {
public:
    Trial(const Subject& subject, const Draft& draft);

    [[nodiscard]] auto begin() const { return flows_.begin(); }
    [[nodiscard]] auto end() const { return flows_.end(); }

private:
    std::deque<Kernel> kernels_;
    std::deque<Flow> flows_;
};

}  // namespace shmemtune::tma
