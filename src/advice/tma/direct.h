#pragma once

#include "advice/tma/edits.h"

namespace shmemtune::tma {

/// A block put whose global source is proven to be, element for element, a copy of a shared tile.
struct DirectCandidate {
    /// Whether anything but the put reads or writes the global buffer.
    enum class Others { none, unknown, some };

    std::size_t copy_statement = 0;  ///< The whole loop, if it is one.
    std::size_t put_statement = 0;
    std::size_t source_position = 0;
    std::string tile;  ///< What the put would read instead.
    std::optional<std::size_t> alignment_offset;
    std::string buffer;
    Others others = Others::unknown;
    SourcePlace place;  ///< Of the put.
};

std::vector<DirectCandidate> find_direct_candidates(const Subject& subject);

void write_direct(const Subject& subject, const DirectCandidate& candidate, bool removes_copy,
                  Rewriter& rewriter, Changes& changes);

}  // namespace shmemtune::tma
