#include "support/whole_name.h"

#include "support/text.h"

namespace shmemtune {

std::vector<std::size_t> offsets_of_name(std::string_view code, std::string_view name) {
    std::vector<std::size_t> offsets;
    for (std::size_t at = code.find(name); at != std::string_view::npos;
         at = code.find(name, at + 1)) {
        const std::size_t end = at + name.size();
        if ((at == 0 || !is_name_character(code[at - 1])) &&
            (end == code.size() || !is_name_character(code[end])))
            offsets.push_back(at);
    }
    return offsets;
}

}  // namespace shmemtune
