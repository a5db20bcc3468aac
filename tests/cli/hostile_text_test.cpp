// A user's text goes through each command and format, and must come out as text.
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "helpers/cli.h"
#include "helpers/pastes.h"
#include "helpers/temp_folder.h"
#include "support/file_tree.h"
#include "support/shell.h"
#include "support/text.h"

namespace shmemtune::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Neither has a blank, a comma, a colon or a slash, at which readers and paths would cut it. A
// shell that runs a part of one makes the file `ran`.
const std::string shell_and_markup =
    R"x(odd$(>ran)`>ran`;>ran;'$(>ran)'"$(>ran)"<tag>"key="1[x](y)|*&\z)x";
const std::string control_bytes = "odd\033[2J\033]0;t\a\xc2\x9b\x7f\xe2\x80\xae\xff\xc3z\n>ran\n#";

using Texts = std::map<std::string, std::string>;

struct Exposure {
    std::string name;
    Texts files;
    std::string
        word;  ///< Wherever this stands in the files and commands, the odd text takes its place.
    std::vector<std::string> commands;  ///< DIR is the files' folder, whose name is odd too.
    bool refuses_control_bytes = false;
};

std::string swapped(std::string text, std::string_view word, std::string_view with) {
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; at += with.size())
        text.replace(at, word.size(), with);
    return text;
}

/// As such a file would hold the text.
std::string written_in(std::string_view file, const std::string& text) {
    // A run holds its hypothesis as a string.
    if (file.ends_with(".jsonl")) return written_in(".json", written_in(".toml", text));
    if (contains(file, ".json") || file.ends_with(".toml")) {
        const std::string quoted =
            nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
        return quoted.substr(1, quoted.size() - 2);
    }
    if (file.ends_with(".xml"))
        return swapped(swapped(swapped(text, "&", "&amp;"), "\"", "&quot;"), "\n", "&#10;");
    const std::string line = text.substr(0, text.find('\n'));
    return file.ends_with(".csv") ? swapped(line, "\"", "\"\"") : line;
}

Texts fixture_texts(const std::string& name) {
    const std::filesystem::path folder = SOURCE_DIR "/tests/fixtures/" + name;
    Texts files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (const auto text = FileTree().read(entry.path()))
            files[entry.path().lexically_relative(folder)] = *text;
    }
    return files;
}

std::string config_snapshot(const std::string& path, const std::string& lines) {
    return R"({"schema": "shmemtune/snapshot/1", "captures": [{"kind": "config", "source": ")" +
           path + R"(", "lines": [)" + lines + "]}]}";
}

const std::string stated_job = " --nvshmem-version 3.9.1 --transport ibrc --gpus 0,1 --pes 4";
const std::string crossed_node = infiniband_node({"40", "04"});

std::vector<Exposure> node_exposures() {
    const std::vector<std::string> advice{"probe DIR", "advise DIR" + stated_job,
                                          "nics DIR --per-rank" + stated_job};
    const auto branch = [](const std::string& n) {
        return swapped(R"(<pci busid="0000:#0:00.0" class="0x060400">
<pci busid="0000:#1:00.0" class="0x030200" vendor="0x10de"><gpu dev="#" sm="90"/></pci>
<pci busid="0000:#2:00.0" class="0x020700" vendor="0x15b3"><nic><net name="mlx5_WORD#" port="1"/>
</nic></pci></pci>)",
                       "#", n);
    };
    const std::string xml =
        "<system><cpu numaid=\"0\">" + branch("0") + branch("1") + "</cpu></system>";
    const std::string config = config_snapshot(
        "/etc/WORD.conf", R"("NVSHMEM_HCA_LIST=WORD", "NVSHMEM_WORD=1", "NVSHMEM_DEBUG=WORD")");
    const std::string log =
        "WORD:7:7 [0] NVSHMEM INFO device WORD is not supported (expected HCA interface: mlx5)\n"
        "device WORD does not support all necessary atomic operations\n"
        "WORD: ibrc.cpp:1: non-zero status: 7 building transport map failed WORD\n";
    return {
        {"Device", {{"node.txt", swapped(crossed_node, "mlx5_0", "mlx5_WORD")}}, "WORD", advice},
        {"DeviceInXml", {{"node.xml", xml}}, "WORD", advice},
        {"Host",
         {{"a.json", swapped(FileTree().read(SOURCE_DIR "/tests/fixtures/snapshot-1.json").value(),
                             "\"n1\"", "\"WORD\"")},
          {"b.json", FileTree().read(SOURCE_DIR "/tests/fixtures/snapshot-1.json").value()}},
         "WORD",
         {"probe DIR", "probe DIR --save -", "doctor DIR"}},
        {"Settings", {{"node.txt", crossed_node}, {"config.json", config}}, "WORD", advice},
        {"Log", {{"job.log", log}}, "WORD", {"doctor DIR"}},
        {"Profile",
         {{"node.txt", crossed_node}, {"p.toml", "kernel = \"WORD\"\nunknowns = [\"WORD\"]"}},
         "WORD",
         {"transport DIR/node.txt --profile DIR/p.toml --nvshmem-version 3.9.1 --pes 4 --gpus "
          "0,1"}}};
}

std::vector<Exposure> exposures() {
    const std::string table =
        "| size | WORD (us) | new (us) |\n|-|-|-|\n| 4K | 2 | 1 |\n| 1M | 9 | 8 |\n";
    const std::string kernel =
        "#include <nvshmem.h>\n#include \"WORD\"\n__global__ void k(int* p) {\n"
        "  if (threadIdx.x == 0) nvshmemx_int_put_nbi_block(p, p, 65536, 1);  // WORD\n}\n";
    Texts package = fixture_texts("package-1-own");
    package["package.json"] = swapped(package["package.json"], "\"inherited\": {}",
                                      R"("inherited": {"NVSHMEM_NVIDIA H200": "NVIDIA H200"})");
    std::vector<Exposure> all = node_exposures();
    all.insert(
        all.end(),
        {{"Table", {{"table.txt", table}}, "WORD", {"compare DIR/table.txt --unit us"}},
         {"Output", package, "put_bw", {"report DIR/same-node/02-put_bw.stdout"}},
         {"Package", package, "NVIDIA H200", {"report DIR", "compare DIR DIR"}},
         {"Counters", fixture_texts("profile-1"), "advance", {"profile DIR", "compare DIR DIR"}},
         {"Timeline", fixture_texts("nsys-2025.3"), "compute", {"profile DIR"}},
         {"Experiment", fixture_texts("run-1"), "echo time 5", {"report DIR"}},
         {"Arguments",
          {},
          "WORD",
          {"profile --dry-run --ncu /bin/true --out DIR/run -- /bin/true WORD"}},
         {"Values",
          {},
          "WORD",
          {"experiment - --init --a WORD --b WORD",
           "tune --dry-run --env A=WORD --param B=WORD,2 -- /bin/true {B}"},
          true},
         {"Source", {{"WORD.cu", kernel}}, "WORD", {"analyze DIR/WORD.cu", "tma DIR/WORD.cu"}}});
    return all;
}

/// The lines of a Markdown page, sorted by where they stand.
struct MarkdownParts {
    explicit MarkdownParts(const std::string& page) {
        std::string fence;
        std::string* block = nullptr;
        for (const std::string_view line : split(page, '\n')) {
            if (fence.empty() && line.starts_with("```")) {
                fence = line.substr(0, line.find_first_not_of('`'));
                block = line.ends_with("`sh") ? &scripts.emplace_back() : nullptr;
            } else if (fence.empty()) {
                add_prose(line);
            } else if (line == fence) {
                fence.clear();
            } else if (block != nullptr) {
                block->append(line).push_back('\n');
            }
        }
    }

    void add_prose(std::string_view line) {
        bool in_span = false;
        for (std::size_t at = 0; at < line.size(); ++at) {
            if (line[at] == '`') in_span = !in_span;
            if (!in_span && line[at] == '\\') {
                ++at;
            } else if (!in_span) {
                prose += line[at];
            }
        }
    }

    std::vector<std::string> scripts;
    std::string prose;  ///< Without code, and without what is escaped.
};

/// The output of `eval` in bash, which finds no program. Fails the test if the odd text ran.
std::string evaluated(const std::vector<std::string>& scripts) {
    const TempFolder folder;
    std::string all = "PATH=/nowhere; cd " + shell_quote(folder.path()) + " || exit\n";
    for (const std::string& script : scripts)
        all += "(eval " + shell_quote(script) + ") 2>/dev/null\n";
    const CommandResult result =
        run_shell("bash " + shell_quote(folder.write("all.sh", all + "exit 0")));
    EXPECT_EQ(result.status, 0) << result.output;
    EXPECT_FALSE(std::filesystem::exists(folder.path() + "/ran")) << all;
    return result.output;
}

void add_scripts(const nlohmann::json& json, std::vector<std::string>& scripts) {
    if (!json.is_structured()) return;
    for (const auto& [key, value] : json.items()) {
        if (key == "commands" && value.is_array()) {
            for (const auto& command : value) scripts.push_back(command);
        }
        if (key == "wrappers" && value.is_object())
            scripts.insert(scripts.end(), {value.at("command"), value.at("shell")});
        add_scripts(value, scripts);
    }
}

void expect_only_text(const std::string& command) {
    std::vector<std::string> scripts;
    bool shows_it = false;
    for (const std::string format : {"text", "markdown", "json", "html", "sarif"}) {
        // These two print a file, and no report.
        const bool is_file = contains(command, "--save -") || contains(command, "--init");
        if ((format == "sarif" && !command.starts_with("analyze")) || (is_file && format != "text"))
            continue;
        SCOPED_TRACE(format);
        const std::size_t flags = command.find(' ');
        const Reply reply =
            Cli().run(command.substr(0, flags) + " --format " + format + command.substr(flags));
        ASSERT_NE(reply.status, 2) << reply.err;
        const std::string all = swapped(reply.out + reply.err, "\t", " ");
        EXPECT_EQ(all, printable(all));
        shows_it |= contains(reply.out, "odd");
        if (format == "json" || format == "sarif") add_scripts(reply.json(), scripts);
        if (format == "html") {
            EXPECT_THAT(reply.out, Not(HasSubstr("<tag")));
            EXPECT_THAT(reply.out, Not(HasSubstr("\"key=")));
        }
        if (format == "markdown") {
            const MarkdownParts parts(reply.out);
            EXPECT_THAT(parts.prose, Not(HasSubstr("<tag")));
            EXPECT_THAT(parts.prose, Not(HasSubstr("[x](y)")));
            scripts.insert(scripts.end(), parts.scripts.begin(), parts.scripts.end());
        }
    }
    EXPECT_TRUE(shows_it);
    if (!scripts.empty()) evaluated(scripts);
}

TEST(HostileText, StaysTextInEachCommandAndFormat) {
    for (const Exposure& exposure : exposures()) {
        for (const std::string& odd : {shell_and_markup, control_bytes}) {
            if (exposure.refuses_control_bytes && odd == control_bytes) continue;
            const TempFolder folder;
            // Another start, so that the folder's name does not pass for the text.
            const std::string inner = "dir" + odd.substr(3);
            std::filesystem::create_directory(folder.path() + "/" + inner);
            for (const auto& [name, text] : exposure.files)
                folder.write(inner + "/" + swapped(name, "WORD", odd),
                             swapped(text, exposure.word, written_in(name, odd)));
            for (const std::string& command : exposure.commands) {
                SCOPED_TRACE(exposure.name + ": " + command + ": " + printable(odd));
                expect_only_text(swapped(swapped(command, "WORD", shell_quote(odd)), "DIR",
                                         shell_quote(folder.path() + "/" + inner)));
            }
        }
    }
}

TEST(HostileText, ComesBackWholeFromTheExportsAndWrappers) {
    // Without the marks of Markdown, at which a name in a pasted matrix ends.
    const std::string device = R"x(mlx5_$(>ran);>ran;'$(>ran)'"$(>ran)"&\z)x";
    const std::string node = swapped(crossed_node, "mlx5_0", device);
    // By default NVSHMEM would take the nearer NIC, which is on Ethernet.
    const std::string misled = swapped(matrix({"140", "410"}) + devinfo("iie"), "mlx5_0", device);
    const MarkdownParts exports(Cli()
                                    .run("advise - --format markdown --link-layer infiniband "
                                         "--nvshmem-version 3.4.5 --gpus 0,1 --pes 4",
                                         misled)
                                    .out);
    EXPECT_THAT(evaluated({exports.scripts.back() +
                           R"(printf %s "$NVSHMEM_HCA_LIST$NVSHMEM_HCA_PE_MAPPING")"}),
                HasSubstr(device + ":1"));

    const auto wrappers = ask("nics", node, "--per-rank" + stated_job).json().at("wrappers");
    const TempFolder folder;
    const std::string wrapper = folder.write_script("wrapper", wrappers.at("shell"));
    EXPECT_EQ(evaluated({"SLURM_LOCALID=1 " + shell_quote(wrapper) +
                         " /bin/sh -c 'printf %s \"$NVSHMEM_HCA_LIST\"'"}),
              device + ":1");
    const std::string line = wrappers.at("command");
    Cli rank{.environment = {{"SLURM_LOCALID", "1"}}};
    rank.run(line.substr(line.find("exec")));
    EXPECT_EQ(rank.runner.became_with["NVSHMEM_HCA_LIST"], device + ":1");
}

TEST(HostileText, ComesBackWholeFromTheExportsOfATunedProgram) {
    const TempFolder folder;
    const std::string program =
        folder.write_script("app", R"([ -n "$V" ] && echo time 1 || echo time 2)");
    const Reply reply = Cli().run(
        shell_command({"tune", "--env", "V=" + shell_and_markup, "--budget", "14", "--metric",
                       "time ([0-9])", "--out", folder.path() + "/run", "--", program}));
    ASSERT_EQ(reply.status, 0) << reply.err;
    EXPECT_EQ(evaluated({folder.read("run/exports.sh") + R"(printf %s "$V")"}), shell_and_markup);
}

}  // namespace
}  // namespace shmemtune::test
