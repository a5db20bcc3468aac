#include "evidence/intake/inputs.h"

#include <filesystem>

#include "evidence/intake/package_marker.h"
#include "evidence/log/log_sieve.h"
#include "support/error.h"
#include "support/format.h"
#include "support/input_file.h"
#include "support/text.h"

namespace shmemtune {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t most_files = 65536;

std::vector<std::string> files_under(const std::string& folder) {
    if (std::error_code error; fs::is_directory(folder + "/sys/class", error)) {
        throw InputError(folder, 0, "is a sysfs tree; read it with --root");
    }
    std::vector<std::string> files;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (std::error_code ignored; name.starts_with('.') && name != ".nvshmem.conf") {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file(ignored)) {
            files.push_back(entry->path());
        }
        if (files.size() > most_files) {
            throw InputError(folder, 0,
                             formatted("holds more than {} files, which is the limit", most_files));
        }
    }
    if (error) throw InputError(folder, 0, "cannot be listed: " + error.message());
    if (files.empty()) throw InputError(folder, 0, "holds no file");
    std::ranges::sort(files, natural_less);
    return files;
}

}  // namespace

std::vector<Input> list_inputs(const std::vector<std::string>& paths) {
    std::vector<Input> inputs;
    for (const std::string& path : paths) {
        if (std::error_code error; path == "-" || !fs::is_directory(path, error)) {
            inputs.push_back({path});
            continue;
        }
        // The rest of a package is benchmark output, which says nothing of the node.
        const std::string folder = is_package(path) ? path + "/" + package_snapshots : path;
        for (std::string& file : files_under(folder)) inputs.push_back({std::move(file), true});
    }
    return inputs;
}

void with_input(const Input& input, std::istream& standard_input,
                const std::function<void(std::istream&, const std::string&)>& use) {
    if (input.name == "-") return use(standard_input, input.title());
    if (std::error_code error; fs::file_size(input.name, error) > max_log_bytes && !error)
        throw InputError(input.name, 0,
                         formatted("is over the limit of {} GiB", max_log_bytes >> 30));
    std::ifstream file = open_input(input.name);
    use(file, input.name);
}

}  // namespace shmemtune
