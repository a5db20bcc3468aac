#pragma once

#include <set>

#include "advice/tma/rendering.h"

namespace shmemtune::tma {

/// Collects edits by statement, and lays them out as the code around them is.
class Rewriter {
public:
    explicit Rewriter(const LaidOutFile& file) : file_(file), style_(file) {}

    void replace(TextRange range, std::string text);
    /// An empty range is the place after the last argument. A line that grows too long is broken.
    void replace_argument(std::size_t statement, TextRange range, const std::string& argument);
    void insert_before(std::size_t statement, const Lines& lines);
    void insert_after(std::size_t statement, const Lines& lines);
    void insert_at_start(std::size_t braces, const Lines& lines);
    void insert_at_end(std::size_t braces, const Lines& lines);
    void remove(std::size_t statement);

    /// Gives the statement and what is inserted around it a block of their own.
    void enclose(std::size_t statement);

    /// The stem, with a number if the statement, or an earlier call for it, has that name.
    std::string new_name(std::string_view stem, std::size_t within);

    [[nodiscard]] Lines under_condition(const std::string& condition, const Lines& lines) const;
    [[nodiscard]] const TextStyle& style() const { return style_; }
    [[nodiscard]] std::string text() const;

private:
    const LaidOutFile& file_;
    TextStyle style_;
    std::map<std::size_t, Surroundings> surroundings_;
    std::vector<Edit> replacements_;
    std::set<std::pair<std::string, std::size_t>> names_;
};

}  // namespace shmemtune::tma
