#pragma once

#include <map>
#include <set>

#include "model/layout.h"

namespace shmemtune::tma {

/// Lines of code with no indentation. One that starts with `#` stays at the margin, and an empty
/// one is kept only where the lines stand on their own.
using Lines = std::vector<std::string>;

/// Collects edits by statement, and lays them out as the code around them is.
class Rewriter {
public:
    explicit Rewriter(const LaidOutFile& file) : file_(file) {}

    void replace(TextRange range, std::string text);
    /// An empty range is the place after the last argument. A line that grows too long is broken.
    void replace_argument(TextRange range, const std::string& argument);
    void insert_before(std::size_t statement, const Lines& lines);
    void insert_after(std::size_t statement, const Lines& lines);
    void insert_at_start(std::size_t braces, const Lines& lines);
    void insert_at_end(std::size_t braces, const Lines& lines);
    void remove(std::size_t statement);

    /// Gives the statement and what is inserted around it a block of their own.
    void enclose(std::size_t statement);

    /// The stem, with a number if the statement, or an earlier call for it, has that name.
    std::string new_name(std::string_view stem, std::size_t within);

    /// The call on one line, or broken after an argument if that is too long for the file.
    [[nodiscard]] Lines call_before(std::size_t statement, const std::string& opening,
                                    const std::vector<std::string>& arguments,
                                    std::string_view closing) const;

    [[nodiscard]] Lines statement_before(std::size_t statement, const std::string& head,
                                         const std::string& rest) const;

    [[nodiscard]] std::string text() const;

private:
    struct Surroundings {
        Lines before;
        Lines after;
        bool is_removed = false;
        bool is_enclosed = false;
    };
    struct Edit {
        TextRange range;
        std::string text;
    };
    class Renderer;

    [[nodiscard]] std::size_t line_limit() const;

    const LaidOutFile& file_;
    std::map<std::size_t, Surroundings> surroundings_;
    std::vector<Edit> replacements_;
    std::set<std::pair<std::string, std::size_t>> names_;
};

}  // namespace shmemtune::tma
