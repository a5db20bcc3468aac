// tma: kernel=remote_tile_put expect=refuse line=16
// tma: kernel=remote_tile_get expect=refuse line=23
// tma: kernel=row_by_row expect=patch
// A tile call with a REMOTE algorithm makes every thread a staged caller.
#include <nvshmem.h>
#include <nvshmemx.h>

using Shape = nvshmemx::shape<int, int>;
using Stride = nvshmemx::stride<ConstInt<1>, int>;
using Layout = nvshmemx::Layout<Shape, Stride>;
using Tile = nvshmemx::Tensor<float, Layout>;

__global__ void remote_tile_put(float* dst, float* src, int pe) {
    nvshmemx_float_put_block(dst + 4096, src + 4096, 4096, pe);
    const Layout layout(Shape(64, 64), Stride(ConstInt<1>(), 64));
    nvshmemx::tile_put_block<Tile, Tile, Shape, nvshmemx::tile_algo_t::REMOTE_PUSH_NBI>(
        Tile(src, layout), Tile(dst, layout), Shape(0, 0), Shape(64, 64), pe, 0);
}

__global__ void remote_tile_get(float* dst, float* src, int pe) {
    nvshmemx_float_put_block(dst + 4096, src + 4096, 4096, pe);
    const Layout layout(Shape(64, 64), Stride(ConstInt<1>(), 64));
    nvshmemx::tile_get_block<Tile, Tile, Shape, nvshmemx::tile_algo_t::REMOTE_PULL_NBI>(
        Tile(src, layout), Tile(dst, layout), Shape(0, 0), Shape(64, 64), pe, 0);
}

__global__ void row_by_row(float* dst, float* src, int pe) {
    nvshmemx_float_put_block(dst + 4096, src + 4096, 4096, pe);
    for (int row = 0; row < 64; ++row)
        nvshmemx_float_put_nbi_block(dst + row * 64, src + row * 64, 64, pe);
}

void launch(float* dst, float* src, int pe) {
    remote_tile_put<<<1, 128>>>(dst, src, pe);
    remote_tile_get<<<1, 128>>>(dst, src, pe);
    row_by_row<<<1, 128>>>(dst, src, pe);
}
