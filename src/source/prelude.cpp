#include "source/prelude.h"

#include "support/text.h"

namespace shmemtune {

std::vector<PreludeFile> prelude_files() {
    const std::string folder(prelude_folder);
    std::vector<PreludeFile> files;
    for (const EmbeddedFile& source : prelude_sources()) {
        if (!source.name.ends_with(".txt")) {
            files.push_back({folder + std::string(source.name), std::string(source.text)});
            continue;
        }
        // The headers after "x.h:" each stand for x.h.
        std::string text;
        const std::string group(source.name.substr(0, source.name.find('_')));
        for (const std::string_view line : split(source.text, '\n')) {
            for (const std::string_view name : words(line.substr(0, line.find('#')))) {
                if (name.ends_with(':')) {
                    text = "#include \"" + folder + std::string(trim(name, ":")) + "\"\n";
                } else {
                    files.push_back({folder + group + "/" + std::string(name), text});
                }
            }
        }
    }
    for (const EmbeddedFile& header : builtin_headers())
        files.push_back({folder + "builtin/" + std::string(header.name), std::string(header.text)});
    return files;
}

}  // namespace shmemtune
