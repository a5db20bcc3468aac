#include "evidence/readers/matrix.h"
#include "evidence/readers/reader.h"
#include "support/error.h"
#include "support/format.h"

namespace shmemtune {
namespace {

/// The device that starts the line, and the cells after it.
struct LabelledCells {
    std::size_t column;
    std::vector<Cell> cells;
};

std::optional<LabelledCells> parse_row(const Line& line, const std::vector<std::string>& labels) {
    const std::string_view first = line.word(0);
    std::optional<std::size_t> column;
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const bool longer = !column || labels[i].size() > labels[*column].size();
        if (longer && istarts_with(first, labels[i])) column = i;
    }
    if (!column) return std::nullopt;
    std::vector<std::string_view> rest = line.words;
    rest[0].remove_prefix(labels[*column].size());
    auto cells = leading_cells(rest);
    if (cells.empty()) return std::nullopt;
    return LabelledCells{*column, std::move(cells)};
}

bool is_device_label(std::string_view label) {
    return std::ranges::any_of(label, is_digit) && is_letter(label.front()) &&
           !contains(label, ":");
}

char capability_of(std::string_view command) {
    const std::string letters = lower(first_word(text_after(command, "-p2p").value_or("")));
    return letters.size() == 1 || letters == "rw" ? letters[0] : '\0';
}

/// A header counts once a row follows it. A matrix waits for its legend until the next one starts.
class MatrixReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        if (continue_row(line) || read_row(line)) return;
        row_is_open_ = false;
        if (!read_legend(line) && !continue_header(line)) read_header(line);
    }

    void finish() override {
        if (matrix_) learn_matrix(*matrix_, draft_);
        matrix_.reset();
        if (header_ && header_is_closed_) {
            throw InputError(header_->header->file, header_->header->line,
                             "no matrix row follows this header; paste the matrix again, with "
                             "its line breaks");
        }
    }

private:
    /// A terminal or a mail program can wrap a row.
    bool continue_row(const Line& line) {
        if (!row_is_open_) return false;
        const auto more = leading_cells(line.words);
        auto& cells = matrix_->rows.back().cells;
        cells.insert(cells.end(), more.begin(), more.end());
        row_is_open_ = cells.size() < matrix_->labels.size();
        return !more.empty();
    }

    bool read_row(const Line& line) {
        auto row = header_ ? parse_row(line, header_->labels) : std::nullopt;
        if (row) {
            if (matrix_) learn_matrix(*matrix_, draft_);
            matrix_ = std::exchange(header_, std::nullopt);
        } else if (matrix_) {
            row = parse_row(line, matrix_->labels);
        }
        if (!row) {
            refuse_stray_row(line);
            return false;
        }
        if (matrix_->rows.size() > 4 * matrix_->labels.size()) {
            line.fail("the matrix has many more rows than its header has devices");
        }
        row_is_open_ = row->cells.size() < matrix_->labels.size();
        matrix_->rows.push_back({row->column, std::move(row->cells), line.cite()});
        return true;
    }

    static void refuse_stray_row(const Line& line) {
        if (!numbered(line.word(0), "GPU")) return;
        const auto cells = leading_cells(Words(line.words).subspan(1));
        if (cells.size() < 2 || !includes(cells, Cell::self)) return;
        line.fail(
            formatted("no header above this matrix row names {}; paste the matrix with "
                      "its first line",
                      line.word(0)));
    }

    bool read_legend(const Line& line) {
        if (!matrix_ || !icontains(line.text, "NIC")) return false;
        const auto parts = words(line.text, " \t:=,`*");
        bool found = false;
        for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
            const auto number = numbered(parts[i], "NIC");
            const bool is_entry = !line.key.empty() || parts.size() == 2;
            if (!number || !is_entry || !is_device_label(parts[i + 1]) ||
                numbered(parts[i + 1], "NIC") || numbered(parts[i + 1], "GPU")) {
                continue;
            }
            if (matrix_->legend.size() > max_ports) line.fail("the NIC legend is too long");
            matrix_->legend.try_emplace(*number, std::string(parts[i + 1]), line.cite());
            found = true;
        }
        return found;
    }

    bool continue_header(const Line& line) {
        if (!header_ || header_is_closed_ || istarts_with(line.text, "GPU0")) return false;
        return extend_header(header_labels(line.words), line);
    }

    void read_header(const Line& line) {
        // The header can share its line with a title or a prompt.
        const auto start = std::ranges::find_if(line.words, [](std::string_view word) {
            return istarts_with(word, "GPU") && word.size() > 3 && is_digit(word[3]);
        });
        if (start == line.words.end()) return;
        const HeaderLabels labels = header_labels(Words(start, line.words.end()));
        if (!numbered(labels.labels.front(), "GPU")) return;
        if (!std::ranges::all_of(labels.labels, is_device_label)) return;
        header_ = Matrix{.header = line.cite(), .capability = capability_of(line.origin.command)};
        extend_header(labels, line);
    }

    bool extend_header(const HeaderLabels& more, const Line& line) {
        if (!std::ranges::all_of(more.labels, is_device_label)) return false;
        header_->labels.insert(header_->labels.end(), more.labels.begin(), more.labels.end());
        header_is_closed_ = more.closed && icontains(line.text, "Affinity");
        if (header_->labels.size() > max_gpus + max_ports) {
            line.fail(formatted("the matrix is over the limit of {} GPUs and {} NICs", max_gpus,
                                max_ports));
        }
        return true;
    }

    std::optional<Matrix> header_;
    std::optional<Matrix> matrix_;
    bool header_is_closed_ = false;
    bool row_is_open_ = false;
};

}  // namespace

ReaderPtr make_matrix_reader(NodeDraft& draft) {
    return std::make_unique<MatrixReader>(draft);
}

}  // namespace shmemtune
