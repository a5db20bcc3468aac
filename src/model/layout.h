#pragma once

#include "model/kernel.h"

/// Where things stand in the text of a CUDA file, so that it can be edited.
namespace shmemtune {

/// Offsets into LaidOutFile::text.
struct TextRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] bool is_empty() const { return begin == end; }
    [[nodiscard]] bool holds(std::size_t offset) const { return begin <= offset && offset < end; }
    [[nodiscard]] std::string_view in(std::string_view text) const {
        return text.substr(begin, end - begin);
    }
};

struct WrittenStatement {
    enum class Kind { simple, braces, branch, loop, choice, label, exit, jump };

    Kind kind = Kind::simple;
    TextRange range;
    bool is_editable = false;           ///< Neither end is in the body of a macro.
    std::size_t previous_end = 0;       ///< Of the token before it.
    std::optional<std::size_t> parent;  ///< None for the body of a function or a lambda.
    std::vector<std::size_t> children;
    std::string callee;  ///< If the statement is one call and nothing else.
    std::vector<TextRange> arguments;
    bool may_change_device = false;  ///< It calls cudaSetDevice, if only through a helper.
};

/// What forbids a patch, and what the author could change.
struct Obstacle {
    std::string id;
    std::string message;
    std::string fix;
    SourcePlace place;
};

/// Host code that names a kernel together with an amount of dynamic shared memory.
struct KernelUse {
    enum class Kind { launch, grid_query, limit };

    Kind kind = Kind::launch;
    SourcePlace place;
    std::size_t statement = 0;
    std::string kernel;  ///< An expression for it, with any deduced template arguments written out.
    bool is_through_variable = false;
    bool differs_by_build = false;       ///< Skipped code may give it other dimensions.
    std::vector<std::string> instances;  ///< One for each instantiation of the code around it.
    /// The amount. If it is left out, the empty place after the last argument.
    TextRange bytes;
    /// Where the amount is a field of a struct: the argument that points to it, and the field.
    /// `bytes` is then empty, unless one assignment that serves this kernel alone sets the field.
    TextRange configuration;
    std::string field;
    std::string error_check;  ///< The macro or function that the author wraps CUDA calls in.
};

/// A statement that does nothing but copy elements of one type from an array to another.
struct WrittenCopy {
    std::size_t statement = 0;
    std::string array;               ///< That it reads.
    std::vector<std::string> terms;  ///< Of the index into it: one, or the two of a sum.
    /// Where __align__ would go, if the source is a static shared array that lacks it.
    std::optional<std::size_t> alignment_offset;
};

/// One kernel as it is written, and so one template with all its instances.
struct KernelLayout {
    std::string name;  ///< With its scope.
    SourcePlace place;
    std::size_t body = 0;
    /// Each editable statement of the kernel, and of the helpers that put and that it alone calls,
    /// stands between the intrinsics "before" and "after", whose operand is its index.
    std::vector<Kernel> instances;
    std::vector<std::string> template_parameters;
    std::vector<KernelUse> uses;
    std::vector<WrittenCopy> copies;
    std::vector<std::string> private_globals;  ///< Device arrays that nothing else can name.
    std::vector<Obstacle> obstacles;
};

struct LaidOutFile {
    SourceFile source;
    std::string text;  ///< As parsed: every line ends in a line feed.
    std::vector<WrittenStatement> statements;
    std::vector<KernelLayout> kernels;
    std::vector<std::string> errors;  ///< All that the parser said, in host code too.
};

/// Of the function or lambda that the statement is in.
std::size_t body_around(const LaidOutFile& file, std::size_t statement);

/// The innermost one. None for a place in another file, or outside every function.
std::optional<std::size_t> statement_at(const LaidOutFile& file, const SourcePlace& place);

std::size_t line_of(const LaidOutFile& file, std::size_t offset);
bool is_instance(const KernelLayout& layout, const Kernel& kernel);

/// Whether the use is the launch that the host's analysis found at this place.
bool is_launch_at(const LaidOutFile& file, const KernelUse& use, const SourcePlace& place);

}  // namespace shmemtune
