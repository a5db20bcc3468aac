#include "cli/help/completion.h"

#include "support/text.h"

namespace shmemtune {

Completes completion_of(const Option& option) {
    const std::string_view name =
        option.value_name.empty() ? trim(option.flag, "[].") : option.value_name;
    if (!option.choices.empty())
        return is_one_of(name, {"LIST", "TOOLS"}) ? Completes::list_of_choices : Completes::choice;
    if (is_one_of(name, {"FILE", "PATH", "PROFILE", "EVIDENCE", "INPUT"})) return Completes::file;
    if (name == "DIR") return Completes::folder;
    return name == "CMD" ? Completes::program : Completes::nothing;
}

Completes completion_after_dashes(const Command& command) {
    return contains(command.after_dashes, "PROGRAM") ? Completes::program : Completes::file;
}

}  // namespace shmemtune
