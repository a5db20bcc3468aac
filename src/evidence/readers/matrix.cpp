#include "evidence/readers/matrix.h"

#include <set>

#include "support/add_once.h"
#include "support/error.h"
#include "support/format.h"
#include "support/phrases.h"

namespace shmemtune {
namespace {

struct Column {
    Gpu* gpu = nullptr;
    Nic* nic = nullptr;
};

Nic& nic_of(const std::string& label, const Matrix& matrix, NodeDraft& draft) {
    const auto number = numbered(label, "NIC");
    if (!number) return draft.nic(label, matrix.header);
    if (const auto entry = matrix.legend.find(*number); entry != matrix.legend.end()) {
        return draft.nic(entry->second.name, entry->second.evidence);
    }
    Nic& nic = draft.nic(formatted("NIC{}", *number), matrix.header);
    nic.named = false;
    return nic;
}

std::vector<Column> columns_of(const Matrix& matrix, NodeDraft& draft) {
    std::vector<Column> columns;
    std::set<const void*> devices;
    for (const std::string& label : matrix.labels) {
        Column& column = columns.emplace_back();
        if (const auto index = numbered(label, "GPU")) {
            column.gpu = &draft.gpu(*index, matrix.header);
        } else {
            column.nic = &nic_of(label, matrix, draft);
            add_once(draft.nics_in_matrix, column.nic->name);
        }
        if (!devices.insert(column.gpu ? static_cast<void*>(column.gpu) : column.nic).second) {
            throw InputError(matrix.header->file, matrix.header->line,
                             formatted("two columns of the matrix stand for {}",
                                       column.nic ? column.nic->name : label));
        }
    }
    return columns;
}

/// Empty for a row that fits the header.
std::string fault_of(const Matrix::Row& row, const Matrix& matrix) {
    const std::size_t columns = matrix.labels.size();
    // The affinity columns that follow can hold N/A.
    const bool too_long = row.cells.size() > columns && row.cells[columns] != Cell::unknown;
    if (row.cells.size() < columns || too_long) {
        return formatted("has {}, but the header on line {} has {}",
                         count_of(row.cells.size(), "readable cell"), matrix.header->line,
                         count_of(columns, "device"));
    }
    return row.cells[row.column] == Cell::self ? "" : "has no X in its own column";
}

void learn_peer(PeerLink& link, Cell cell, char capability, const EvidenceRef& evidence,
                NodeDraft& draft) {
    const auto* what = "a link between two GPUs";
    if (cell >= Cell::nvlink) {
        draft.learn_hardware(link.nvlink, true, evidence, what);
        if (link.nvlink_count == 0)
            link.nvlink_count = static_cast<int>(cell) - static_cast<int>(Cell::nvlink);
    } else if (cell <= Cell::sys) {
        // `topo -mp` prints PCIe paths even where there is NVLink.
        if (!link.nvlink.evidence()) link.nvlink.learn(false, inferred_from(evidence));
    } else if (cell == Cell::ok || cell == Cell::refused) {
        const bool ok = cell == Cell::ok;
        if (capability == 'a') draft.learn(link.atomics, ok, evidence, what);
        if (capability == 'n') draft.learn(link.nvlink, ok, evidence, what);
        if (ok || capability == 'r' || capability == 'w')
            draft.learn(link.access, ok, evidence, what);
    }
}

void learn_row(const Matrix::Row& row, const std::vector<Column>& columns, char capability,
               NodeDraft& draft) {
    const Column& own = columns[row.column];
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const Cell cell = row.cells[i];
        Gpu* gpu = own.gpu ? own.gpu : columns[i].gpu;
        const Nic* nic = own.nic ? own.nic : columns[i].nic;
        if (gpu && nic && cell <= Cell::sys) {
            draft.learn_hardware(gpu->distances[nic->name], static_cast<Distance>(cell),
                                 row.evidence, "the distance between a GPU and a NIC");
        } else if (gpu && !nic && i != row.column) {
            learn_peer(gpu->peers[columns[i].gpu->index], cell, capability, row.evidence, draft);
        }
    }
}

}  // namespace

void learn_matrix(const Matrix& matrix, NodeDraft& draft) {
    const std::vector<Column> columns = columns_of(matrix, draft);
    std::set<std::size_t> rows_read;
    bool is_peer_matrix = matrix.capability != 0;
    for (const Matrix::Row& row : matrix.rows) {
        const std::string fault = fault_of(row, matrix);
        if (fault.empty()) {
            learn_row(row, columns, matrix.capability, draft);
            rows_read.insert(row.column);
            is_peer_matrix |= includes(row.cells, Cell::ok) || includes(row.cells, Cell::refused);
        } else if (columns[row.column].gpu) {  // A NIC's row only repeats what the GPUs' rows say.
            throw InputError(row.evidence->file, row.evidence->line,
                             formatted("the matrix row of {} {}; paste the matrix again, whole",
                                       matrix.labels[row.column], fault));
        }
    }
    std::vector<std::string> absent;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i].gpu && !rows_read.contains(i)) absent.push_back(matrix.labels[i]);
    }
    if (!absent.empty()) {
        draft.report({"matrix-rows-missing",
                      Severity::warning,
                      formatted("The matrix has no row for {}.", list_of(absent)),
                      "Paste the whole output of `nvidia-smi topo -m`.",
                      {matrix.header}});
    }
    draft.recognise(is_peer_matrix ? "nvidia-smi topo -p2p" : "nvidia-smi topo -m");
}

}  // namespace shmemtune
