#pragma once

#include <map>
#include <string>
#include <vector>

#include "evidence/readers/matrix_tokens.h"
#include "evidence/readers/node_draft.h"

namespace shmemtune {

/// One matrix of `nvidia-smi topo -m`, `-mp` or `-p2p`, as it was printed.
struct Matrix {
    struct Row {
        std::size_t column;  ///< The one with the same label.
        std::vector<Cell> cells;
        EvidenceRef evidence;
    };
    struct LegendEntry {
        std::string name;
        EvidenceRef evidence;
    };

    std::vector<std::string> labels;
    EvidenceRef header;
    char capability = 0;  ///< The letter after -p2p, where the command was seen.
    std::vector<Row> rows;
    std::map<int, LegendEntry> legend;
};

/// Checks the rows against the header, and adds what they say to the draft.
void learn_matrix(const Matrix& matrix, NodeDraft& draft);

}  // namespace shmemtune
