#include "nvshmem/api.h"

#include <unordered_map>

#include "support/text.h"

namespace shmemtune {
namespace {

using enum ApiOperation;

/// Functions that differ only in type, variant and scope.
struct Family {
    /// Names at thread or host scope. `@` stands for each type, and `#` for each variant.
    std::string_view patterns;
    ApiOperation operation;
    /// A letter for each argument: destination, source, number of elements, signal address, peer.
    std::string_view arguments;
    std::string_view scopes = "thread";
    std::string_view types;
    std::string_view variants;
};

constexpr std::string_view all_types =
    "char schar uchar int8 uint8 short ushort int16 uint16 half bfloat16 int uint int32 uint32 "
    "float long ulong longlong ulonglong int64 uint64 size ptrdiff double";
constexpr std::string_view ordered_types =
    "char schar uchar int8 uint8 short ushort int16 uint16 half bfloat16 int uint int32 uint32 "
    "float long ulong longlong ulonglong int64 uint64 size double";
constexpr std::string_view bit_reduce_types =
    "uchar int8 uint8 ushort int16 uint16 uint int32 uint32 ulong ulonglong int64 uint64 size";
constexpr std::string_view integer_types =
    "int uint int32 uint32 long ulong longlong ulonglong int64 uint64 size ptrdiff";
constexpr std::string_view swap_types =
    "int uint int32 uint32 long ulong longlong ulonglong int64 uint64 size ptrdiff half float "
    "double";
constexpr std::string_view wait_types =
    "int uint int32 uint32 long ulong longlong ulonglong int64 uint64 size ptrdiff short ushort";
constexpr std::string_view bit_atomic_types = "uint int32 uint32 ulong ulonglong int64 uint64";
constexpr std::string_view bits = "8 16 32 64 128";
constexpr std::string_view sizes = "8 16 32 64 128 mem";

constexpr std::string_view anywhere = "thread warp block stream";
constexpr std::string_view on_device = "thread warp block";
constexpr std::string_view scalar = "thread stream";
constexpr std::string_view tile_scopes = "thread warp warpgroup block";

constexpr Family families[] = {
    {"nvshmem_@_put nvshmem_@_put_nbi", put, "dsnp", anywhere, all_types},
    {"nvshmem_put@ nvshmem_put@_nbi", put, "dsnp", anywhere, sizes},
    {"nvshmemx_qp_@_put nvshmemx_qp_@_put_nbi", put, "dsnp", on_device, all_types},
    {"nvshmem_@_get nvshmem_@_get_nbi", get, "dsnp", anywhere, all_types},
    {"nvshmem_get@ nvshmem_get@_nbi", get, "dsnp", anywhere, sizes},
    {"nvshmemx_qp_@_get nvshmemx_qp_@_get_nbi", get, "dsnp", on_device, all_types},
    {"nvshmem_@_put_signal nvshmem_@_put_signal_nbi", put_signal, "dsna..p", anywhere, all_types},
    {"nvshmem_put@_signal nvshmem_put@_signal_nbi", put_signal, "dsna..p", anywhere, sizes},
    {"nvshmemx_qp_@_put_signal nvshmemx_qp_@_put_signal_nbi", put_signal, "dsna..p", on_device,
     all_types},
    {"nvshmemx_put@_signal_#_nbi", put_signal, "dsnap", "block", "mem", "counted"},
    {"nvshmem_@_p", scalar_put, "d.p", scalar, all_types},
    {"nvshmemx_qp_@_p", scalar_put, "d.p", "thread", all_types},
    {"nvshmem_@_g", scalar_get, "sp", scalar, all_types},
    {"nvshmemx_qp_@_g", scalar_get, "sp", "thread", all_types},
    {"nvshmem_@_iput", strided_put, "ds..np", anywhere, all_types},
    {"nvshmem_iput@", strided_put, "ds..np", anywhere, bits},
    {"nvshmem_@_iget", strided_get, "ds..np", anywhere, all_types},
    {"nvshmem_iget@", strided_get, "ds..np", anywhere, bits},
    {"nvshmemx_signal_op", signal, "a..p", scalar, "uint64"},
    {"nvshmemx_qp_signal_op", signal, "a..p", "thread", "uint64"},

    {"nvshmem_@_atomic_#", atomic, "dp", "thread", integer_types, "inc fetch_inc"},
    {"nvshmem_@_atomic_#", atomic, "d.p", "thread", integer_types, "add fetch_add"},
    {"nvshmemx_@_atomic_#", atomic, "d.p", "thread", "half float double", "add fetch_add"},
    {"nvshmem_@_atomic_#", atomic, "dp", "thread", swap_types, "fetch"},
    {"nvshmem_@_atomic_#", atomic, "d.p", "thread", swap_types, "set swap"},
    {"nvshmem_@_atomic_#", atomic, "d..p", "thread", integer_types, "compare_swap"},
    {"nvshmem_@_atomic_#", atomic, "d.p", "thread", bit_atomic_types,
     "and or xor fetch_and fetch_or fetch_xor"},

    {"nvshmem_@_#", wait, "a", scalar, wait_types,
     "wait_until wait_until_all wait_until_all_vector"},
    {"nvshmem_@_#", wait, "a", "thread", wait_types,
     "wait_until_any wait_until_some wait_until_any_vector wait_until_some_vector"},
    {"nvshmem_signal_#", wait, "a", scalar, "uint64", "wait_until"},
    {"nvshmemx_signal_#", wait, "a", "thread", "uint64", "counted_wait_until"},
    {"nvshmem_@_#", test, "a", "thread", wait_types,
     "test test_all test_any test_some test_all_vector test_any_vector test_some_vector"},
    {"nvshmem_signal_#", test, "a", "thread", "uint64", "fetch"},
    {"nvshmemx_signal_#", test, "a", "thread", "uint64", "counted_load"},
    {"nvshmemx_signal_#", other, "a", "thread", "uint64", "counted_reset"},

    {"nvshmem_fence", fence, "", on_device},
    {"nvshmem_quiet", quiet, "", anywhere},
    {"nvshmemx_flush", flush, "", anywhere},
    {"nvshmemx_#_fence", fence, "p", on_device, "", "qp"},
    {"nvshmemx_#_quiet", quiet, "p", on_device, "", "qp"},

    {"nvshmem_#", barrier, "", "thread warp warpgroup block stream", "", "barrier"},
    {"nvshmem_#", barrier, "", anywhere, "", "barrier_all"},
    {"nvshmem_#", sync, "", anywhere, "", "team_sync sync_all"},
    {"nvshmem_#", sync, "", "thread", "", "sync"},
    {"nvshmem_@_#", collective, ".dsn", anywhere, all_types, "broadcast fcollect alltoall"},
    {"nvshmem_#@", collective, ".dsn", anywhere, "mem", "broadcast fcollect alltoall"},
    {"nvshmem_@_#", collective, ".dsn", anywhere, ordered_types,
     "sum_reduce prod_reduce min_reduce max_reduce sum_reducescatter prod_reducescatter "
     "min_reducescatter max_reducescatter"},
    {"nvshmem_@_#", collective, ".dsn", anywhere, bit_reduce_types,
     "and_reduce or_reduce xor_reduce and_reducescatter or_reducescatter xor_reducescatter"},
    {"nvshmem_@_#", collective, ".dsn", "block", "double2", "maxloc_reduce"},

    {"nvshmemx::tile_put", tile_put, "sd..p", tile_scopes},
    {"nvshmemx::tile_get", tile_get, "sd..p", tile_scopes},
    {"nvshmemx::tile_#", tile_collective, ".sd", tile_scopes, "",
     "allgather broadcast sum_reduce min_reduce max_reduce sum_rooted_reduce min_rooted_reduce "
     "max_rooted_reduce"},
    {"nvshmemx::tile_#", tile_collective, "", tile_scopes, "", "collective_wait"},

    // The route templates. Those for signal_op and flush overload the plain calls.
    {"nvshmemx_put nvshmemx_put_nbi", put, "dsnp"},
    {"nvshmemx_get nvshmemx_get_nbi", get, "dsnp"},
    {"nvshmemx_put_signal nvshmemx_put_signal_nbi", put_signal, "dsna..p"},
    {"nvshmemx_quiet", quiet, ""},
    {"nvshmemx_fence", fence, ""},
    {"nvshmemx_#", query, "...p", "thread", "", "rma_capability"},

    {"nvshmemx_give_smem", give_smem, ""},
    {"nvshmemx_release_smem", release_smem, ""},
    {"nvshmemx_ask_smem", ask_smem, ""},
    {"nvshmemx_region_start", region_start, "", "host block"},
    {"nvshmemx_region_stop", region_stop, "", "host block"},
    {"nvshmem_#", pointer, "sp", "thread", "", "ptr"},
    {"nvshmemx_#", pointer, ".s", "thread", "", "mc_ptr"},
    {"nvshmem_#", query, "", "thread", "",
     "my_pe n_pes team_my_pe team_n_pes team_translate_pe info_get_version info_get_name"},
    {"nvshmemx_#", query, "", "thread", "", "vendor_get_version_info region_is_active"},
    {"nvshmem_#", other, "", "thread", "", "global_exit"},

    {"nvshmem_#", allocate, "", "host", "", "malloc calloc align free"},
    {"nvshmemx_#", launch, "", "host", "", "collective_launch collective_launch_attr"},
    {"nvshmem_#", query, "", "host", "", "query_thread team_get_config"},
    {"nvshmemx_#", query, "", "host", "",
     "init_status status_string collective_launch_query_gridsize"},
    {"nvshmem_#", other, "", "host", "",
     "init init_thread finalize team_split_strided team_split_2d team_destroy"},
    {"nvshmemx_#", other, "", "host", "",
     "init_attr hostlib_init_attr hostlib_finalize get_uniqueid set_attr_uniqueid_args "
     "set_attr_mpi_comm_args cumodule_init cumodule_finalize culibrary_init culibrary_finalize "
     "buffer_register buffer_unregister buffer_unregister_all buffer_register_symmetric "
     "buffer_register_symmetric_at_preferred_address buffer_unregister_symmetric team_init "
     "team_get_uniqueid qp_create"},

    // Names that only older releases have: 3.4's all-reduce, and put16 as spelt before 3.8.
    {"nvshmemx::tile_#", tile_collective, ".sd", tile_scopes, "",
     "sum_allreduce min_allreduce max_allreduce"},
    {"nvshmemx_put6_signal nvshmemx_put6_signal_nbi", put_signal, "dsna..p", "warp block", "16"},

    // DeepEP 1.2.1 drives IBGDA's queues itself.
    {"nvshmemi_ibgda_put_nbi", put, "dsnp", "warp", "mem"},
    {"nvshmemi_ibgda_rma_p", scalar_put, "d.p", "thread", "int"},
    {"nvshmemi_ibgda_amo_nonfetch_#", atomic, "d.p", "thread", "int", "add"},
    {"nvshmemi_ibgda_quiet", quiet, "p"},
    {"nvshmemi_#", pointer, "s.p", "thread", "", "get_p2p_ptr"},
};

std::size_t bytes_of(std::string_view type) {
    if (type.empty()) return 0;
    if (const auto count = parse_count(type)) return static_cast<std::size_t>(*count) / 8;
    if (is_one_of(type, {"char", "schar", "uchar", "int8", "uint8", "mem"})) return 1;
    if (is_one_of(type, {"short", "ushort", "int16", "uint16", "half", "bfloat16"})) return 2;
    if (is_one_of(type, {"int", "uint", "int32", "uint32", "float"})) return 4;
    return type == "double2" ? 16 : 8;
}

std::string name_for(std::string_view pattern, std::string_view type, std::string_view variant,
                     Scope scope) {
    std::string name;
    for (const char c : pattern)
        name += c == '@' ? type : c == '#' ? variant : std::string_view(&c, 1);
    if (scope == Scope::thread || scope == Scope::host) return name;
    if (name.starts_with("nvshmem_")) name.insert(name.find('_'), 1, 'x');
    return name.append(scope == Scope::stream ? "_on_" : "_").append(name_of(scope));
}

ApiFunction member_of(const Family& family, std::string_view pattern, std::string_view type,
                      std::string_view variant, Scope scope) {
    const auto position = [&](char letter) -> std::optional<std::size_t> {
        const std::size_t at = family.arguments.find(letter);
        return at == std::string_view::npos ? std::nullopt : std::optional(at);
    };
    const ApiOperation operation = family.operation;
    const bool moves_data = operation != wait && operation != test && operation != other;
    return {
        .name = name_for(pattern, type, variant, scope),
        .operation = operation,
        .scope = scope,
        .route = contains(pattern, "_ibgda_") ? Route::ibgda : Route::automatic,
        // Every algorithm of the tile calls is non-blocking.
        .nonblocking = pattern.ends_with("_nbi") ||
                       (contains(pattern, "::tile_") && variant != "collective_wait"),
        .type = std::string(type),
        .variant = std::string(variant),
        .element_bytes = moves_data ? bytes_of(type) : 0,
        .fetches = operation == scalar_get || (operation == atomic && (contains(variant, "fetch") ||
                                                                       contains(variant, "swap"))),
        .destination = position('d'),
        .source = position('s'),
        .count = position('n'),
        .signal_address = position('a'),
        .peer = position('p'),
    };
}

std::vector<std::string_view> choices(std::string_view list) {
    return list.empty() ? std::vector{list} : words(list);
}

std::unordered_map<std::string, ApiFunction> spell_out_families() {
    std::unordered_map<std::string, ApiFunction> functions;
    for (const Family& family : families) {
        for (const std::string_view pattern : words(family.patterns)) {
            for (const std::string_view scope : words(family.scopes)) {
                for (const std::string_view variant : choices(family.variants)) {
                    for (const std::string_view type : choices(family.types)) {
                        const ApiFunction function =
                            member_of(family, pattern, type, variant, *parse_name<Scope>(scope));
                        functions.emplace(function.name, function);
                    }
                }
            }
        }
    }
    return functions;
}

}  // namespace

std::optional<ApiFunction> describe_api(std::string_view name) {
    if (!name.starts_with("nvshmem")) return std::nullopt;
    static const auto functions = spell_out_families();
    const auto found = functions.find(std::string(name));
    return found == functions.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace shmemtune
