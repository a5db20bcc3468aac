#pragma once

#include "advice/tma/registration.h"
#include "advice/tma/rewriter.h"
#include "nvshmem/donation.h"

/// A plan, as edits of the text.
namespace shmemtune::tma {

/// A line of the original, and what was done there.
struct Change {
    std::size_t line = 0;
    std::string what;
};

using Changes = std::vector<Change>;

bool uses_dynamic_shared(const KernelLayout& layout);
std::string ask_for(Donation donation);

void write_draft(const Subject& subject, const Draft& draft, Donation donation, Rewriter& rewriter,
                 Changes& changes);

/// Makes `helper(); return;` of `return helper();`, so that a release can go between them.
void write_plain_returns(const Subject& subject, Rewriter& rewriter, Changes& changes);

/// Takes each call out from under its guard.
void write_unguarded(const Subject& subject, const std::vector<LeadersCall>& calls,
                     Rewriter& rewriter, Changes& changes);

/// Adds the donation to every launch and grid query, and raises the kernel's limit before it.
void write_launches(const Subject& subject, Donation donation, Rewriter& rewriter,
                    Changes& changes);

}  // namespace shmemtune::tma
