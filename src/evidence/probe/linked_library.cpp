#include "evidence/probe/linked_library.h"

#include <elf.h>

#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <set>

#include "support/file_tree.h"
#include "support/text.h"

namespace shmemtune {
namespace {

using SearchFolders = std::vector<std::string>;

constexpr std::size_t most_dynamic_entries = 4096;
constexpr std::size_t most_linked_objects = 512;
constexpr std::size_t longest_dynamic_string = 65536;

/// What an ELF file tells the loader.
struct DynamicSection {
    std::vector<std::string> needed;
    SearchFolders rpath;
    std::optional<SearchFolders> runpath;
};

template <typename Record>
bool read_record_at(std::ifstream& file, std::uint64_t offset, Record& record) {
    file.clear();
    return static_cast<bool>(file.seekg(static_cast<std::streamoff>(offset))
                                 .read(reinterpret_cast<char*>(&record), sizeof record));
}

std::string read_string_at(std::ifstream& file, std::uint64_t offset) {
    std::string text;
    char next = 0;
    for (bool has_more = read_record_at(file, offset, next);
         has_more && next != '\0' && text.size() < longest_dynamic_string;
         has_more = static_cast<bool>(file.get(next)))
        text.push_back(next);
    return text;
}

/// An empty entry is the working folder.
SearchFolders search_folders_in(std::string list, const std::string& origin) {
    if (list.empty()) return {};
    for (const std::string_view token : {"${ORIGIN}", "$ORIGIN"}) {
        for (std::size_t at = 0; (at = list.find(token, at)) != std::string::npos;
             at += origin.size())
            list.replace(at, token.size(), origin);
    }
    SearchFolders folders;
    for (const std::string_view folder : split(list, ':'))
        folders.emplace_back(folder.empty() ? "." : folder);
    return folders;
}

std::optional<DynamicSection> read_dynamic_section(const std::string& path) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
    std::ifstream file(path, std::ios::binary);
    Elf64_Ehdr header{};
    if (!read_record_at(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return std::nullopt;
    std::vector<Elf64_Phdr> segments(header.e_phnum);
    for (std::size_t i = 0; i < segments.size(); ++i) {
        if (!read_record_at(file, header.e_phoff + i * sizeof(Elf64_Phdr), segments[i]))
            return std::nullopt;
    }
    const auto dynamic = std::ranges::find(segments, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
    std::vector<Elf64_Dyn> entries;
    for (Elf64_Dyn entry{};
         dynamic != segments.end() && entries.size() < most_dynamic_entries &&
         read_record_at(file, dynamic->p_offset + entries.size() * sizeof entry, entry) &&
         entry.d_tag != DT_NULL;)
        entries.push_back(entry);

    DynamicSection section;
    const auto table = std::ranges::find(entries, Elf64_Sxword{DT_STRTAB}, &Elf64_Dyn::d_tag);
    if (table == entries.end()) return section;
    const auto holder = std::ranges::find_if(segments, [&](const Elf64_Phdr& segment) {
        return segment.p_type == PT_LOAD && table->d_un.d_ptr - segment.p_vaddr < segment.p_filesz;
    });
    if (holder == segments.end()) return section;
    const std::uint64_t strings = table->d_un.d_ptr - holder->p_vaddr + holder->p_offset;
    for (const Elf64_Dyn& entry : entries) {
        const auto text = [&] { return read_string_at(file, strings + entry.d_un.d_val); };
        if (entry.d_tag == DT_NEEDED) section.needed.push_back(text());
        if (entry.d_tag == DT_RPATH) section.rpath = search_folders_in(text(), parent_folder(path));
        if (entry.d_tag == DT_RUNPATH)
            section.runpath = search_folders_in(text(), parent_folder(path));
    }
    if (section.runpath) section.rpath.clear();
    return section;
}

struct LinkedObject {
    std::string path;
    DynamicSection section;  ///< Its `rpath` is followed by those of the objects that led to it.
};

std::optional<LinkedObject> find_linked_object(const std::string& name, SearchFolders folders) {
    if (contains(name, "/")) folders = {"."};
    for (const std::string& folder : folders) {
        const std::string path = std::filesystem::absolute(std::filesystem::path(folder) / name);
        if (auto section = read_dynamic_section(path)) return {{path, std::move(*section)}};
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> linked_host_library(const std::string& program,
                                               const Variables& environment,
                                               const std::vector<std::string>& system_folders) {
    const std::string real = FileTree().real_path(std::filesystem::absolute(program)).value_or("");
    auto first = read_dynamic_section(real);
    if (!first) return std::nullopt;
    const SearchFolders library_path =
        search_folders_in(value_of(environment, "LD_LIBRARY_PATH"), parent_folder(real));
    const std::string preload = value_of(environment, "LD_PRELOAD");
    const auto preloaded = words(preload, " :");
    first->needed.insert(first->needed.begin(), preloaded.size(), "");
    std::ranges::copy(preloaded, first->needed.begin());

    // Breadth first, as the loader goes: the first to need a library decides which copy all get.
    std::set<std::string> seen;
    for (std::deque<LinkedObject> queue{{real, *first}}; !queue.empty(); queue.pop_front()) {
        const DynamicSection& section = queue.front().section;
        SearchFolders folders = section.runpath ? SearchFolders() : section.rpath;
        for (const SearchFolders& more :
             {library_path, section.runpath.value_or(SearchFolders()), system_folders})
            folders.insert(folders.end(), more.begin(), more.end());
        for (const std::string& name : section.needed) {
            if (seen.size() == most_linked_objects || !seen.insert(name).second) continue;
            auto found = find_linked_object(name, folders);
            if (base_name(name).starts_with("libnvshmem_host.so"))
                return found ? std::optional(found->path) : std::nullopt;
            if (!found) continue;
            std::ranges::copy(section.rpath, std::back_inserter(found->section.rpath));
            queue.push_back(std::move(*found));
        }
    }
    return std::nullopt;
}

}  // namespace shmemtune
