#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/evidence.h"
#include "nvshmem/settings/tuning.h"

namespace shmemtune::tune {

/// The program gives a variable a value of its own, whatever it inherits.
struct Overwrite {
    std::optional<std::string> value;  ///< None if it unsets it.
    bool is_computed = false;
    bool is_on_command_line = false;  ///< In a file, the line may never run.
    EvidenceRef evidence;
};

/// What the user's command, the scripts that it names and --source show of the program.
class ProgramText {
public:
    void read_command(const std::string& command);
    void read_script(const std::string& path, const std::string& text);

    /// The same, for one of the files that together hold all of its calls of NVSHMEM.
    void read_source(const std::string& path, const std::string& text);

    [[nodiscard]] const std::map<std::string, Overwrite, std::less<>>& overwrites() const {
        return overwrites_;
    }

    /// Then it may read the variable itself, or give it a default of its own.
    [[nodiscard]] bool mentions(std::string_view name) const;

    /// False without a source that names NVSHMEM.
    [[nodiscard]] bool never_does(TuneTopic topic) const;
    [[nodiscard]] bool shows_calls() const { return !calling_lines_.empty(); }

private:
    void read_lines(const std::string& file, std::string_view text, bool is_shell, bool is_command);

    std::map<std::string, Overwrite, std::less<>> overwrites_;
    std::string file_texts_;
    std::string calling_lines_;  ///< In lower case.
};

}  // namespace shmemtune::tune
