#include "evidence/readers/allowed_variables.h"
#include "evidence/readers/reader.h"
#include "nvshmem/variables.h"
#include "support/format.h"
#include "support/shell.h"

namespace shmemtune {
namespace {

constexpr std::size_t most_settings = 4096;
constexpr std::size_t most_config_files = 64;

/// `env` alone, or through a filter.
bool prints_environment(std::string_view command) {
    return is_one_of(trim(command.substr(0, command.find('|'))), {"env", "printenv"});
}

int priority_of(const ConfigFile& file) {
    return file.path == "/etc/nvshmem.conf" ? 0 : file.path.ends_with(".nvshmem.conf") ? 1 : 2;
}

/// `env`, `export` lines, command lines, `nvshmem-info -a` and NVSHMEM's config files.
class SettingsReader : public Reader {
public:
    using Reader::Reader;

    void read(const Line& line) override {
        if (line.origin.config_is_unread && !names_config(line.origin.config_file)) {
            if (!contains(line.text, "=")) return;
            draft_.report(
                {"config-file-unread",
                 Severity::note,
                 formatted("NVSHMEM does not read {} unless NVSHMEM_CONF_FILE names it, so "
                           "this line is ignored.",
                           line.origin.config_file),
                 "If the job sets NVSHMEM_CONF_FILE, give that file as evidence.",
                 {line.cite()}});
        } else if (!line.origin.config_file.empty()) {
            read_config_line(line);
        } else if (icontains(line.text, "(type:")) {
            read_dumped_setting(line);
        } else if (!read_raw_assignment(line)) {
            read_shell_line(line);
        }
    }

    /// Within one input the last assignment wins. Between inputs there is no last.
    void finish() override {
        for (auto& [name, setting] : std::exchange(values_, {})) {
            const auto [entry, added] = draft_.node.settings.environment.try_emplace(name, setting);
            if (added || entry->second.value == setting.value) continue;
            entry->second.uncertain = true;
            draft_.report_dispute(name, entry->second.evidence, setting.evidence);
        }
    }

private:
    [[nodiscard]] bool names_config(const std::string& path) const {
        const auto found = values_.find(variable::conf_file);
        return found != values_.end() && found->second.value == path;
    }

    void set(SettingMap& values, std::string_view name, Setting setting, const Line& line) {
        if (istarts_with(name, "NVSHMEM_") && !name.starts_with("NVSHMEM_")) {
            if (iequals(name, "nvshmem_info")) return;
            draft_.report({"setting-letter-case",
                           Severity::warning,
                           formatted("{} is not in capitals, so NVSHMEM would not read it. It is "
                                     "ignored here too.",
                                     name),
                           "Write the name in capitals.",
                           {line.cite()}});
            draft_.recognise("settings");
        }
        if (!is_allowed_variable(name)) return;
        setting.evidence = line.cite();
        values.insert_or_assign(std::string(name), std::move(setting));
        if (values.size() > most_settings) {
            line.fail(formatted("more than {} settings, which is the limit", most_settings));
        }
        draft_.recognise("settings");
    }

    /// Quotes stay in the value, nothing is expanded, and `export` makes a line match nothing.
    void read_config_line(const Line& line) {
        auto& files = draft_.node.settings.files;
        auto file = std::ranges::find(files, line.origin.config_file, &ConfigFile::path);
        if (file == files.end()) {
            if (files.size() == most_config_files) {
                line.fail(
                    formatted("more than {} config files, which is the limit", most_config_files));
            }
            const ConfigFile added{line.origin.config_file};
            file = files.insert(
                std::ranges::upper_bound(files, priority_of(added), {}, priority_of), added);
        }
        const std::size_t equals = line.text.find('=');
        if (equals == std::string_view::npos || line.text.starts_with('#')) return;
        if (iequals(line.word(0), "export")) {
            draft_.report({"config-line-ignored",
                           Severity::warning,
                           "NVSHMEM ignores a config file line that starts with `export`.",
                           "Write the line as NAME=value.",
                           {line.cite()}});
            draft_.recognise("settings");
            return;
        }
        std::string_view value = line.text.substr(equals + 1);
        value = trim(value.substr(0, std::min(value.find(" #"), value.find("\t#"))));
        const std::string_view name = trim(line.text.substr(0, equals));
        if (istarts_with(name, "NVSHMEM_")) set(file->values, name, {std::string(value)}, line);
    }

    /// `NVSHMEM_X "a" (type: string, default: "b")`. A default shows nothing to be set.
    void read_dumped_setting(const Line& line) {
        const std::string_view name = line.word(0);
        const auto usual = text_after(line.text, "default:");
        const std::size_t end = lower(line.text).find("(type:");
        if (!name.starts_with("NVSHMEM_") || !usual || end < name.size()) return;
        draft_.recognise("nvshmem-info");
        const std::string_view value =
            trim(line.text.substr(name.size(), end - name.size()), " \t\"");
        if (value != trim(*usual, " \t\")")) set(values_, name, {std::string(value)}, line);
    }

    /// `env` quotes nothing, so its values can hold what a shell would split at.
    bool read_raw_assignment(const Line& line) {
        const std::string_view name = assigned_name(line.text);
        if (name.empty()) return false;
        const std::string_view value = line.text.substr(name.size() + 1);
        if (value == "unset") return true;  // The performance collector's word for no value.
        const bool one_value = line.words.size() == 1 || line.word(0).ends_with(',');
        const bool shell_like =
            value.find_first_of("\"'$`\\") != std::string_view::npos || value.ends_with(';');
        if (!prints_environment(line.origin.command) && (!one_value || shell_like)) return false;
        set(values_, name, {std::string(value), nullptr, branch_depth_ > 0}, line);
        return true;
    }

    void read_shell_line(const Line& line) {
        if (line.word(0) == "if" && contains(line.text, "[")) ++branch_depth_;
        if (line.word(0) == "case" && line.words.back() == "in") ++branch_depth_;
        if (contains(line.text, "_")) read_commands(line);
        if (branch_depth_ > 0 && is_one_of(line.words.back(), {"fi", "esac"})) --branch_depth_;
    }

    void read_commands(const Line& line) {
        bool at_start = true;  // Only assignments, and words such as `export`, came before.
        bool unsetting = false;
        std::string previous;
        for (const ShellWord& word : shell_words(line.text)) {
            const std::string_view name = assigned_name(word.text);
            const bool passed_on = is_one_of(previous, {"-x", "-e", "--env", "-env", "-genv"});
            if (!name.empty() && (at_start || passed_on)) {
                const bool uncertain = word.expands || branch_depth_ > 0;
                set(values_, name, {word.text.substr(name.size() + 1), nullptr, uncertain}, line);
            } else if (word.text.starts_with("--export=")) {
                read_srun_exports(word, line);
            } else if (is_one_of(word.text, {";", "&", "|", "env", "then", "else", "do"})) {
                at_start = true;
                unsetting = false;
            } else if (unsetting) {
                values_.erase(word.text);
                if (is_allowed_variable(word.text)) draft_.recognise("settings");
            } else if (name.empty()) {
                unsetting = at_start && word.text == "unset";
                at_start &= is_one_of(word.text, {"export", "declare", "typeset", "-x", "sudo"});
            }
            previous = word.text;
        }
    }

    /// "--export=ALL,A=1,B=2".
    void read_srun_exports(const ShellWord& word, const Line& line) {
        for (const std::string_view item : words(*text_after(word.text, "="), ",")) {
            const std::string_view name = assigned_name(item);
            if (name.empty()) continue;
            const bool uncertain = word.expands || branch_depth_ > 0;
            set(values_, name, {std::string(item.substr(name.size() + 1)), nullptr, uncertain},
                line);
        }
    }

    SettingMap values_;
    int branch_depth_ = 0;
};

}  // namespace

ReaderPtr make_settings_reader(NodeDraft& draft) {
    return std::make_unique<SettingsReader>(draft);
}

}  // namespace shmemtune
