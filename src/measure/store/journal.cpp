#include "measure/store/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/error.h"
#include "support/file_tree.h"
#include "support/folder_lock.h"
#include "support/format.h"
#include "support/json_text.h"
#include "support/stored_json.h"
#include "support/text.h"

namespace shmemtune {
namespace {

constexpr auto journal_schema = "shmemtune/run/1";
constexpr std::size_t largest_file = std::size_t{256} << 20;
constexpr int most_sittings = 1 << 30;
constexpr std::size_t largest_inline_output = 2048;

std::string contents_of(const std::string& path) {
    std::error_code error;
    const auto size = std::filesystem::file_size(path, error);
    std::ifstream file(path, std::ios::binary);
    if (error || !file) throw InputError(path, 0, "cannot be read, and the stored run needs it");
    if (size > largest_file)
        throw InputError(path, 0, formatted("is over the limit of {} MiB", largest_file >> 20));
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

std::string line_of(const StoredJson& record) {
    return record.dump(-1, ' ', false, StoredJson::error_handler_t::replace) + "\n";
}

RunRequest request_of(const StoredJson& record, const std::string& path) {
    if (const std::string schema = record.at("schema"); schema != journal_schema) {
        throw InputError(
            path, 1,
            formatted("has the format {}, and this release reads only {}", schema, journal_schema));
    }
    RunRequest request{.command = record.at("command"),
                       .folder = record.at("folder"),
                       .program = record.at("program"),
                       .file_name = record.at("file_name"),
                       .file_text = record.at("file_text")};
    for (const auto& [flag, values] : record.at("flags").items()) {
        request.flags[flag] = values.get<std::vector<std::string>>();
        if (values.empty()) throw InputError(path, 1, flag + " has no value");
    }
    return request;
}

JournalLaunch launch_of(const StoredJson& record) {
    JournalLaunch launch{record.at("launch"),
                         record.at("arm"),
                         count_in(record.at("sitting"), most_sittings),
                         record.at("status"),
                         record.at("timed_out"),
                         record.at("seconds"),
                         std::string(base_name(record.at("log").get<std::string>()))};
    if (record.contains("output")) launch.output = record.at("output").get<std::string>();
    return launch;
}

}  // namespace

Journal::Journal(const std::string& folder)
    : folder_(FileTree().real_path(std::filesystem::absolute(folder)).value_or(folder)) {}

std::string Journal::path() const {
    return formatted("{}/{}", folder_, journal_name);
}

bool Journal::is_in(const std::string& folder) {
    std::error_code error;
    return std::filesystem::is_regular_file(std::filesystem::path(folder) / journal_name, error);
}

Journal Journal::read(const std::string& folder) {
    if (!is_in(folder)) throw InputError(folder, 0, "holds no stored run");
    Journal journal(folder);
    if (journal.load() == 0) throw InputError(journal.path(), 0, "ends before its request");
    return journal;
}

Journal Journal::open(const std::string& folder, const RunRequest& request) {
    Journal journal(folder);
    journal.lock_ = lock_folder(journal.folder_, std::chrono::milliseconds(500));
    const std::string path = journal.path();
    journal.file_ = Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!journal.file_) throw UserError(formatted("cannot write {}: {}", path, strerror(errno)));
    const std::size_t whole = journal.load();
    if (ftruncate(journal.file_.get(), static_cast<off_t>(whole)) != 0)
        throw UserError(formatted("cannot write {}: {}", path, strerror(errno)));
    if (whole > 0) return journal;
    journal.request_ = request;
    journal.append(line_of({{"schema", journal_schema},
                            {"command", request.command},
                            {"folder", request.folder},
                            {"flags", request.flags},
                            {"program", request.program},
                            {"file_name", request.file_name},
                            {"file_text", request.file_text}}));
    return journal;
}

std::size_t Journal::load() {
    const std::string text = contents_of(path());
    const std::size_t whole = text.rfind('\n') + 1;
    std::size_t number = 0;
    bool has_request = false;
    for (std::string_view rest = std::string_view(text).substr(0, whole); !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(line.size() + 1);
        ++number;
        if (trim(line).empty()) continue;
        check_json_limits(line, path(), number);
        try {
            const StoredJson record = StoredJson::parse(line);
            if (!std::exchange(has_request, true)) {
                request_ = request_of(record, path());
            } else if (record.contains("launch")) {
                launches_.push_back(launch_of(record));
            } else if (record.contains("fact")) {
                facts_.emplace(record.at("fact").get<std::string>(),
                               record.at("value").get<std::string>());
            }
        } catch (const StoredJson::exception&) {
            throw InputError(path(), number, "is damaged: it is no record of a run");
        }
    }
    return has_request ? whole : 0;
}

std::string Journal::output_of(const JournalLaunch& launch) const {
    return launch.output ? *launch.output : contents_of(folder_ + "/" + launch.log);
}

std::optional<std::string> Journal::fact(const std::string& name) const {
    const auto found = facts_.find(name);
    return found == facts_.end() ? std::nullopt : std::optional(found->second);
}

void Journal::add(JournalLaunch launch) {
    if (launch.output && launch.output->size() > largest_inline_output) launch.output.reset();
    StoredJson record{{"launch", launch.purpose},
                      {"arm", launch.arm},
                      {"sitting", launch.sitting},
                      {"status", launch.status},
                      {"timed_out", launch.timed_out},
                      {"seconds", launch.seconds},
                      {"log", launch.log}};
    if (launch.output) record["output"] = *launch.output;
    append(line_of(record));
    launches_.push_back(std::move(launch));
}

void Journal::add_fact(const std::string& name, const std::string& value) {
    append(line_of({{"fact", name}, {"value", value}}));
    facts_.emplace(name, value);
}

void Journal::append(const std::string& line) {
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t written = write(file_.get(), rest.data(), rest.size());
        if (written < 0 && errno != EINTR)
            throw UserError(formatted("cannot write {}: {}", path(), strerror(errno)));
        rest.remove_prefix(std::max<ssize_t>(written, 0));
    }
}

}  // namespace shmemtune
