#include "measure/build/benchmark_build.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "evidence/probe/installations.h"
#include "measure/build/benchmark_sources.h"
#include "nvshmem/release.h"
#include "support/error.h"
#include "support/format.h"
#include "support/output_file.h"
#include "support/supervisor.h"

namespace shmemtune {
namespace fs = std::filesystem;
namespace {

constexpr auto device_library = "/libnvshmem_device.a";
constexpr auto install_nvshmem =
    "Install it with `pip install nvidia-nvshmem-cu13` (cu12 for CUDA 12), or name one with "
    "--prefix";

/// nvcc hands its paths to a shell, so the user's reach it only through links. The run path makes
/// the program load this host library, whatever LD_LIBRARY_PATH holds.
constexpr auto build_script = R"sh(#!/bin/sh
# Usage: build.sh INCLUDE_FOLDER LIBRARY_FOLDER ARCHITECTURE NVCC [ONLY_OPERATION]
set -e
cd "$(dirname "$0")"
ln -sfn "$1" include
ln -sfn "$2" lib
# -O is for the host's code, which is not timed, and takes a fifth of a reduced build.
flags=-O3 pip_flag=
[ -z "${5:-}" ] || flags="-O0 -DONLY_OPERATION=$5"
# pip's nvcc looks for its own libraries in lib64, which its wheels lack.
cuda_lib=$(dirname "$(command -v "$4")")/../lib
[ ! -e "$cuda_lib/libcudadevrt.a" ] || { ln -sfn "$cuda_lib" cuda-lib && pip_flag=-Lcuda-lib; }
LD_RUN_PATH='$ORIGIN/lib' "$4" $flags -std=c++17 -arch="$3" -rdc=true -Iinclude main.cu -Llib \
    $pip_flag -l:libnvshmem_host.so.3 -lnvshmem_device -lpthread -lrt \
    -Xlinker --disable-new-dtags -o shmemtune-benchmark
)sh";

/// It tells builds apart. It need not withstand an attacker, who could write the cache anyway.
class Digest {
public:
    void add(std::string_view bytes) {
        value_ =
            (value_ ^ value_ >> 29) * 0x9e3779b97f4a7c15 + std::hash<std::string_view>()(bytes);
    }

    void add_file(const fs::path& path) {
        std::ifstream file(path, std::ios::binary);
        while (file.read(chunk_.data(), std::ssize(chunk_)).gcount() > 0)
            add(std::string_view(chunk_).substr(0, file.gcount()));
    }

    [[nodiscard]] std::string text() const { return formatted("{:016x}", value_); }

private:
    std::uint64_t value_ = 0;
    std::string chunk_ = std::string(std::size_t{1} << 20, '\0');
};

/// NVSHMEM's own, in a folder that conda or the system may share among many packages.
std::set<fs::path> headers_in(const std::string& folder) {
    std::set<fs::path> headers;
    for (const fs::directory_entry& top : fs::directory_iterator(folder)) {
        const std::string name = top.path().filename();
        if (top.is_regular_file() && name.starts_with("nvshmem")) headers.insert(top.path());
        const bool is_ours = is_one_of(name, {"non_abi", "c_api", "host"}) ||
                             name.starts_with("device") || name.starts_with("bootstrap") ||
                             name.starts_with("nvshmem");
        if (!is_ours || !top.is_directory()) continue;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top)) {
            if (entry.is_regular_file()) headers.insert(entry.path());
        }
    }
    return headers;
}

Toolchain describe(const FileTree& tree, const InstalledNvshmem& installation) {
    Toolchain toolchain{.prefix = installation.prefix, .nvshmem = version_of(tree, installation)};
    for (const std::string& folder : installation.library_folders) {
        if (tree.exists(folder + device_library) && tree.exists(folder + "/libnvshmem_host.so.3"))
            toolchain.library_folder = folder;
    }
    // NVIDIA's Debian packages put lib/nvshmem/12 beside include/nvshmem_12.
    for (const std::string& folder :
         {installation.prefix + "/include",
          formatted("/usr/include/nvshmem_{}", base_name(toolchain.library_folder))}) {
        if (toolchain.include_folder.empty() && tree.exists(folder + "/nvshmem.h"))
            toolchain.include_folder = folder;
    }
    return toolchain;
}

std::string first_errors(const std::string& output) {
    constexpr std::size_t most = 5;
    std::vector<std::string_view> lines = words(output, "\n");
    const auto is_error = [](std::string_view line) {
        // The linker gives its reasons with neither of the first two words.
        return icontains(line, "error") || icontains(line, "fatal") ||
               contains(line, "cannot find") || contains(line, "undefined reference");
    };
    if (std::ranges::any_of(lines, is_error)) std::erase_if(lines, std::not_fn(is_error));
    lines.resize(std::min(lines.size(), most));
    return join(lines, "\n  ");
}

std::string draft_of(const std::string& program) {
    return formatted("{}.{}.tmp", parent_folder(program), getpid());
}

/// It ends well in any case, so that the builds beside it go on. Only a failure leaves its log.
Task build_task(const std::string& draft, const Toolchain& toolchain,
                const std::string& architecture, const Variables& environment) {
    return {{"sh", "-c", R"(sh "$@" >"$0" 2>&1 && rm "$0"; exit 0)", draft + "/build.log",
             draft + "/build.sh", toolchain.include_folder, toolchain.library_folder, architecture,
             toolchain.nvcc, toolchain.only_operation},
            environment};
}

/// Moves a finished build into the cache. Returns the log of one that failed.
std::string keep_build(const std::string& program) {
    const std::string draft = draft_of(program);
    const auto log = FileTree().read(draft + "/build.log");
    std::error_code ignored;
    // If another shmemtune has finished first, its build is as good.
    if (!log && fs::exists(draft + "/" + benchmark_name) && !fs::exists(program)) {
        fs::remove_all(parent_folder(program), ignored);
        fs::rename(draft, parent_folder(program), ignored);
    }
    fs::remove_all(draft, ignored);
    return log.value_or("");
}

void build_side_by_side(const BenchmarkBuilds& builds, const std::string& architecture,
                        const Variables& environment, const std::function<void()>& tick) {
    std::vector<Task> tasks;
    for (const auto& [program, toolchain] : builds) {
        write_benchmark_sources(draft_of(program));
        tasks.push_back(build_task(draft_of(program), toolchain, architecture, environment));
    }
    const Supervised result = supervise(tasks, std::chrono::minutes(30), tick);
    std::map<std::string, std::string> logs;
    for (const auto& [program, toolchain] : builds) logs[program] = keep_build(program);
    for (const auto& [program, toolchain] : builds) {
        if (fs::exists(program)) continue;
        if (result.status == Supervised::interrupted)
            throw UserError("the build of the benchmark was interrupted");
        throw UserError(
            formatted("{} cannot build the benchmark for {} against {}. Check that nvcc and "
                      "NVSHMEM are for the same major version of CUDA.\n  {}",
                      toolchain.nvcc, architecture, toolchain.prefix,
                      first_errors(logs[program] + result.err)));
    }
}

}  // namespace

std::optional<Toolchain> nvshmem_at(const std::string& prefix) {
    const FileTree tree;
    const auto installation = installation_at(tree, fs::absolute(prefix), "--prefix");
    if (!installation) return std::nullopt;
    Toolchain toolchain = describe(tree, *installation);
    if (toolchain.library_folder.empty() && !installation->library_folders.empty())
        toolchain.library_folder = installation->library_folders.front();
    return toolchain;
}

Toolchain find_nvshmem(const std::optional<std::string>& prefix, const Variables& environment,
                       CommandRunner& runner) {
    const FileTree tree;
    std::vector<InstalledNvshmem> found;
    if (!prefix) {
        found = find_installations(
            tree, environment,
            runner.run_all({{"/sbin/ldconfig", "-p"}}, std::chrono::seconds(20)).front().output);
    } else if (auto named = installation_at(tree, fs::absolute(*prefix), "--prefix")) {
        found.push_back(std::move(*named));
    }
    if (found.empty())
        throw UserError(
            formatted("no NVSHMEM is {}. {}", prefix ? "in " + *prefix : "found", install_nvshmem));
    Toolchain toolchain = describe(tree, found.front());
    if (toolchain.nvshmem && !toolchain.nvshmem->at_least(oldest_modelled)) {
        throw UserError(formatted("the benchmark needs NVSHMEM {} or later, and {} has {}. {}",
                                  oldest_modelled.text(), toolchain.prefix,
                                  toolchain.nvshmem->text(), install_nvshmem));
    }
    if (toolchain.include_folder.empty() || toolchain.library_folder.empty()) {
        throw UserError(
            formatted("the NVSHMEM in {} lacks nvshmem.h or libnvshmem_device.a, which the "
                      "benchmark is built with; conda has them in libnvshmem-dev and "
                      "libnvshmem-static. {}",
                      toolchain.prefix, install_nvshmem));
    }
    return toolchain;
}

void find_nvcc(Toolchain& toolchain, const Variables& environment, CommandRunner& runner) {
    const FileTree tree;
    std::vector<std::string> folders;
    for (const char* home : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const std::string path = value_of(environment, home); !path.empty())
            folders.push_back(path + "/bin");
    }
    const std::string path = value_of(environment, "PATH");
    for (const std::string_view folder : words(path, ":")) folders.emplace_back(folder);
    // pip puts nvidia-cuda-nvcc beside NVSHMEM.
    folders.insert(folders.end(), {toolchain.prefix + "/../cu13/bin", "/usr/local/cuda/bin"});
    for (const std::string& folder : folders) {
        const std::string nvcc = fs::absolute(folder + "/nvcc");
        if (!tree.exists(nvcc)) continue;
        const CommandResult version =
            runner.run_all({{nvcc, "--version"}}, std::chrono::seconds(60)).front();
        if (version.status != 0) continue;
        toolchain.nvcc = nvcc;
        toolchain.nvcc_version = version.output;
        return;
    }
    throw UserError(
        "nvcc is not found, and the benchmark is built with it. Load your site's CUDA module, set "
        "CUDA_HOME, or run `pip install 'cuda-toolkit[nvcc,cudart,cccl]'` beside NVSHMEM's CUDA 13 "
        "wheel; conda has it as cuda-nvcc");
}

std::string build_options_of(const std::string& prefix) {
    for (const char* folder : {"/include/non_abi/c", "/include/non_abi"}) {
        if (auto text = FileTree().read(prefix + folder + "/nvshmem_build_options.h")) return *text;
    }
    return "";
}

void write_benchmark_sources(const std::string& folder) {
    make_folders(folder);
    for (const EmbeddedFile& file : benchmark_sources())
        write_file(formatted("{}/{}", folder, file.name), file.text);
    write_file(folder + "/build.sh", build_script);
}

std::string cached_benchmark(const Toolchain& toolchain, const std::string& architecture,
                             const Variables& environment) {
    Digest digest;
    for (const EmbeddedFile& file : benchmark_sources()) digest.add(file.text);
    for (const fs::path& header : headers_in(toolchain.include_folder)) digest.add_file(header);
    digest.add_file(toolchain.library_folder + device_library);
    digest.add(toolchain.library_folder);
    digest.add(toolchain.nvcc_version);
    digest.add(build_script);
    digest.add(toolchain.only_operation);
    for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"})
        digest.add(value_of(environment, name));

    std::string cache = value_of(environment, "XDG_CACHE_HOME");
    if (cache.empty() && !value_of(environment, "HOME").empty())
        cache = value_of(environment, "HOME") + "/.cache";
    if (cache.empty())
        throw UserError("the benchmark is kept under XDG_CACHE_HOME or HOME, and neither is set");
    return fs::absolute(
        formatted("{}/shmemtune/{}-{}/{}", cache, architecture, digest.text(), benchmark_name));
}

void build_benchmarks(const BenchmarkBuilds& builds, const std::string& architecture,
                      const Variables& environment, const std::function<void()>& tick) {
    // Each nvcc takes a core and much memory, and this may be a login node.
    const std::size_t at_once = std::clamp(std::thread::hardware_concurrency(), 1U, 4U);
    for (BenchmarkBuilds waiting = builds; !waiting.empty();) {
        BenchmarkBuilds batch;
        while (!waiting.empty() && batch.size() < at_once)
            batch.insert(waiting.extract(waiting.begin()));
        build_side_by_side(batch, architecture, environment, tick);
    }
}

}  // namespace shmemtune
