// A seven-point stencil on a periodic cube, in 20,736 configurations.
#include "sweep.h"

constexpr int side = 256;
constexpr size_t cells = size_t{side} * side * side;

template <int width>
using Vector =
    std::conditional_t<width == 1, float, std::conditional_t<width == 2, float2, float4>>;

template <int width>
union Row {
    Vector<width> whole;
    float at[width];
};

__device__ inline int cell(int x, int y, int z) {
    constexpr int wrap = side - 1;
    return ((z & wrap) * side + (y & wrap)) * side + (x & wrap);
}

template <int width, int load>
__device__ Row<width> read(const float* from) {
    const auto* vector = reinterpret_cast<const Vector<width>*>(from);
    return {load == 0 ? __ldca(vector) : load == 1 ? __ldcg(vector) : __ldcs(vector)};
}

template <int width, int unroll, int load, int streams>
__global__ void stencil(float* __restrict__ out, const float* __restrict__ in, int depth) {
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * width;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int first = blockIdx.z * depth;
    if (x >= side) return;
    auto below = read<width, load>(in + cell(x, y, first - 1));
    auto here = read<width, load>(in + cell(x, y, first));
#pragma unroll unroll
    for (int z = first; z < first + depth; ++z) {
        const auto above = read<width, load>(in + cell(x, y, z + 1));
        const auto north = read<width, load>(in + cell(x, y - 1, z));
        const auto south = read<width, load>(in + cell(x, y + 1, z));
        const float west = read<1, load>(in + cell(x - 1, y, z)).whole;
        const float east = read<1, load>(in + cell(x + width, y, z)).whole;
        Row<width> sum;
#pragma unroll
        for (int i = 0; i < width; ++i) {
            sum.at[i] = below.at[i] + above.at[i] + north.at[i] + south.at[i] - 6 * here.at[i] +
                        (i > 0 ? here.at[i - 1] : west) + (i + 1 < width ? here.at[i + 1] : east);
        }
        auto* to = reinterpret_cast<Vector<width>*>(out + cell(x, y, z));
        streams ? __stcs(to, sum.whole) : __stwb(to, sum.whole);
        below = here;
        here = above;
    }
}

void launch(float* out, const float* in, const Values& values) {
    const dim3 block(values[0], values[1]);
    const int depth = values[2];
    const dim3 grid((side / values[3] + block.x - 1) / block.x, side / block.y, side / depth);
    with_constant<1, 2, 4>(values[3], [&](auto width) {
        with_constant<1, 2, 4, 8>(values[4], [&](auto unroll) {
            with_constant<0, 1, 2>(values[5], [&](auto load) {
                with_constant<0, 1>(values[6], [&](auto streams) {
                    stencil<decltype(width)::value, decltype(unroll)::value, decltype(load)::value,
                            decltype(streams)::value><<<grid, block>>>(out, in, depth);
                });
            });
        });
    });
}

int main() {
    const float* in = random_floats(cells);
    float* out = random_floats(cells);
    float* expected = random_floats(cells);
    launch(expected, in, {32, 8, 1, 1, 1, 0, 0});
    sweep(
        "stencil",
        {{"block_x", {8, 16, 32, 64, 128, 256}},
         {"block_y", {1, 2, 4, 8, 16, 32}},
         {"depth", {1, 2, 4, 8, 16, 32, 64, 128}},
         {"width", {1, 2, 4}},
         {"unroll", {1, 2, 4, 8}},
         {"load", {0, 1, 2}, {"ca", "cg", "cs"}},
         {"store", {0, 1}, {"wb", "cs"}}},
        [&](const Values& values) { launch(out, in, values); },
        [&] { return wrong_values(out, expected, cells); });
}
