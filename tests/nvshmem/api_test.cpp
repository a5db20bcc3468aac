#include "nvshmem/api.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "helpers/cli.h"
#include "helpers/temp_folder.h"
#include "helpers/wheels.h"
#include "support/shell.h"

namespace shmemtune::test {
namespace {

/// "put block nbi 4 d0 s1 n2 p3", or "unknown".
std::string described(std::string_view name) {
    const auto api = describe_api(name);
    if (!api) return "unknown";
    std::string text =
        std::string(name_of(api->operation)) + " " + std::string(name_of(api->scope));
    if (api->route != Route::automatic) text += " " + std::string(name_of(api->route));
    if (api->nonblocking) text += " nbi";
    if (api->fetches) text += " fetches";
    if (api->element_bytes > 0) text += " " + std::to_string(api->element_bytes);
    for (const auto& [letter, position] : {std::pair(" d", api->destination),
                                           {" s", api->source},
                                           {" n", api->count},
                                           {" a", api->signal_address},
                                           {" p", api->peer}}) {
        if (position) text += letter + std::to_string(*position);
    }
    return text;
}

TEST(Api, NamesTellTheOperationScopeSizeAndArguments) {
    const std::pair<const char*, const char*> cases[] = {
        {"nvshmemx_int_put_nbi_block", "put block nbi 4 d0 s1 n2 p3"},
        {"nvshmem_int8_get", "get thread 1 d0 s1 n2 p3"},
        {"nvshmem_longlong_g", "scalar-get thread fetches 8 s0 p1"},
        {"nvshmemx_put128_signal_nbi_on_stream", "put-signal stream nbi 16 d0 s1 n2 a3 p6"},
        {"nvshmemx_put6_signal_warp", "put-signal warp 2 d0 s1 n2 a3 p6"},
        {"nvshmemx_qp_half_put_warp", "put warp 2 d0 s1 n2 p3"},
        {"nvshmemx_putmem_signal_counted_nbi_block", "put-signal block nbi 1 d0 s1 n2 a3 p4"},
        {"nvshmem_uint_atomic_compare_swap", "atomic thread fetches 4 d0 p3"},
        {"nvshmem_uint64_wait_until_any", "wait thread a0"},
        {"nvshmemx_float_sum_reduce_block", "collective block 4 d1 s2 n3"},
        {"nvshmemx::tile_put_warpgroup", "tile-put warpgroup nbi d1 s0 p4"},
        {"nvshmemx_get_nbi", "get thread nbi d0 s1 n2 p3"},
        {"nvshmem_sync", "sync thread"},
        {"nvshmemx_region_start", "region-start host"},
        {"nvshmem_malloc", "allocate host"},
        {"nvshmemi_ibgda_put_nbi_warp", "put warp ibgda nbi 1 d0 s1 n2 p3"},
        {"nvshmemi_ibgda_amo_nonfetch_add", "atomic thread ibgda 4 d0 p2"},
        {"nvshmemi_ibgda_quiet", "quiet thread ibgda p0"},
    };
    for (const auto& [name, expected] : cases) EXPECT_EQ(described(name), expected) << name;
}

TEST(Api, NamesThatOnlyLookLikeItAreUnknown) {
    for (const char* name :
         {"", "nvshmem_", "nvshmem_int_put_block", "nvshmemx_int_put", "nvshmem_int7_put",
          "nvshmem_put_helper", "nvshmemx_int_put_block_nbi", "nvshmemx_qp_putmem",
          "nvshmem_float_and_reduce", "nvshmemx_int_p_warp", "nvshmemi_quiet", "tile_put"})
        EXPECT_EQ(described(name), "unknown") << name;
}

using Parameters = std::vector<std::string>;  ///< The last word of each.
using Declarations = std::map<std::string, std::set<Parameters>>;

bool is_word(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/// Public functions in preprocessed text. Unlike a call, a declaration follows its result's type.
Declarations declarations_in(std::string_view text) {
    Declarations found;
    for (std::size_t open = text.find('('); open != text.npos; open = text.find('(', open + 1)) {
        std::size_t start = open;
        while (start > 0 && is_word(text[start - 1])) --start;
        const std::string name(text.substr(start, open - start));
        const std::string_view before = trim(text.substr(0, start));
        const bool is_tile = name.starts_with("tile_") && before.ends_with(" int");
        if (!(name.starts_with("nvshmem_") || name.starts_with("nvshmemx_") || is_tile) ||
            !(is_word(before.back()) || before.back() == '*') || before.ends_with("return"))
            continue;
        Parameters parameters;
        for (const auto parameter :
             words(text.substr(open + 1, text.find(')', open) - open - 1), ",")) {
            const auto parts = words(parameter, " \n*&");
            if (!parts.empty() && trim(parameter) != "void") parameters.emplace_back(parts.back());
        }
        found[is_tile ? "nvshmemx::" + name : name].insert(parameters);
    }
    return found;
}

std::set<std::size_t> arities(const std::set<Parameters>& overloads) {
    std::set<std::size_t> counts;
    for (const Parameters& parameters : overloads) counts.insert(parameters.size());
    return counts;
}

void expect_positions(const ApiFunction& api, const Parameters& parameters) {
    const auto position = [&](std::initializer_list<std::string_view> names) {
        const auto found = std::ranges::find_if(
            parameters, [&](const std::string& name) { return is_one_of(name, names); });
        return found == parameters.end() ? std::nullopt
                                         : std::optional<std::size_t>(found - parameters.begin());
    };
    using enum ApiOperation;
    if (includes(std::array{wait, ApiOperation::test}, api.operation)) {
        EXPECT_EQ(api.signal_address, position({"ivar", "ivars", "sig_addr", "signal_addr"}));
        return;
    }
    if (includes(std::array{query, other, pointer, allocate, launch}, api.operation)) return;
    // The one address of an atomic is its target, whatever it is called.
    EXPECT_EQ(api.destination, api.operation == atomic ? position({"dest", "target", "source"})
                                                       : position({"dest", "dst"}));
    if (api.operation != atomic) {
        EXPECT_EQ(api.source, position({"source", "src"}));
    }
    EXPECT_EQ(api.count, position({"nelems", "nelem", "bytes", "nreduce"}));
    EXPECT_EQ(api.signal_address, position({"sig_addr", "signal_addr"}));
    EXPECT_EQ(api.peer, position({"pe"}));
}

/// Those of 3.4's tile API and of put16 before 3.8, and those that only a build with CFT declares.
bool is_absent_from_the_wheel(std::string_view name) {
    return contains(name, "_allreduce") || contains(name, "_put6_") || contains(name, "_counted_");
}

TEST(Api, ThePreludeAndTheTableMatchTheHeadersOfTheNewestRelease) {
    const std::string site = wheel_site("3.9.1");
    const Variables environment{{"CUDA_HOME", value_of(process_environment(), "CUDA_HOME")}};
    const std::string nvcc = "PATH=$CUDA_HOME/bin:$PATH; nvcc ";
    if (site.empty() || run_shell(nvcc + "--version", environment).status != 0)
        GTEST_SKIP() << "needs the 3.9.1 wheel and nvcc";
    const TempFolder folder;
    const auto declared_by = [&](const std::string& source) {
        const CommandResult result = run_shell(
            nvcc + "-E -arch=sm_90 -std=c++17 -DNVSHMEMX_ENABLE_TRANSPORT_POLICY -Xcompiler -P -I" +
                shell_quote(site + "/nvidia/nvshmem/include") + " " +
                shell_quote(folder.write("api.cu", source)) + " -o " +
                shell_quote(folder.path() + "/api.ii"),
            environment);
        EXPECT_EQ(result.status, 0) << result.output;
        return declarations_in(folder.read("api.ii"));
    };
    const Declarations real = declared_by("#include <nvshmem.h>\n#include <nvshmemx.h>\n");
    Declarations ours =
        declared_by("#include \"" SOURCE_DIR "/src/source/prelude/nvshmem_api.h\"\n");
    ASSERT_GT(real.size(), 3000);

    for (const auto& [name, overloads] : ours) {
        EXPECT_TRUE(real.contains(name) || is_absent_from_the_wheel(name)) << name;
        EXPECT_TRUE(describe_api(name)) << name;
    }
    for (const auto& [name, overloads] : real) {
        SCOPED_TRACE(name);
        EXPECT_EQ(arities(ours[name]), arities(overloads));
        const auto api = describe_api(name);
        EXPECT_TRUE(api);
        if (!api) continue;
        for (const Parameters& parameters : overloads) expect_positions(*api, parameters);
    }
}

}  // namespace
}  // namespace shmemtune::test
