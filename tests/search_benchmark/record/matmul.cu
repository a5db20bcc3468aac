// A tiled product of two square matrices, in 2,048 configurations.
#include "sweep.h"

constexpr int side = 1024;
constexpr size_t cells = size_t{side} * side;

// Each thread sums `rows` by `columns` cells, from tiles that are `depth` deep.
template <int rows, int columns, int depth>
__global__ void multiply(float* product, const float* left, const float* right, int padding) {
    extern __shared__ float tiles[];
    const int height = blockDim.y * rows, width = blockDim.x * columns;
    const int pitch = height + padding;
    float* right_tile = tiles + depth * pitch;
    const int thread = threadIdx.y * blockDim.x + threadIdx.x, threads = blockDim.x * blockDim.y;
    const int top = blockIdx.y * height, west = blockIdx.x * width, shift = __ffs(width) - 1;
    float sums[rows][columns] = {};
    for (int first = 0; first < side; first += depth) {
        for (int i = thread; i < height * depth; i += threads)
            tiles[i % depth * pitch + i / depth] =
                left[(top + i / depth) * side + first + i % depth];
        for (int i = thread; i < width * depth; i += threads)
            right_tile[i] = right[(first + (i >> shift)) * side + west + (i & (width - 1))];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < depth; ++k) {
#pragma unroll
            for (int i = 0; i < rows * columns; ++i) {
                sums[i / columns][i % columns] +=
                    tiles[k * pitch + threadIdx.y * rows + i / columns] *
                    right_tile[k * width + threadIdx.x + i % columns * blockDim.x];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < rows * columns; ++i) {
        product[(top + threadIdx.y * rows + i / columns) * side + west + threadIdx.x +
                i % columns * blockDim.x] = sums[i / columns][i % columns];
    }
}

void launch(float* product, const float* left, const float* right, const Values& values) {
    const dim3 block(values[0], values[1]);
    const int height = block.y * values[2], width = block.x * values[3], padding = values[5];
    const size_t shared_bytes = (height + padding + width) * values[4] * sizeof(float);
    with_constant<1, 2, 4, 8>(values[2], [&](auto rows) {
        with_constant<1, 2, 4, 8>(values[3], [&](auto columns) {
            with_constant<4, 8, 16, 32>(values[4], [&](auto depth) {
                multiply<decltype(rows)::value, decltype(columns)::value, decltype(depth)::value>
                    <<<dim3(side / width, side / height), block, shared_bytes>>>(product, left,
                                                                                 right, padding);
            });
        });
    });
}

int main() {
    const float* left = random_floats(cells + 1);
    const float* right = random_floats(cells);
    float* product = random_floats(cells);
    float* expected = random_floats(cells);
    launch(expected, left, right, {16, 16, 1, 1, 16, 0});
    sweep(
        "matmul",
        {{"block_x", {4, 8, 16, 32}},
         {"block_y", {4, 8, 16, 32}},
         {"rows", {1, 2, 4, 8}},
         {"columns", {1, 2, 4, 8}},
         {"depth", {4, 8, 16, 32}},
         {"padding", {0, 1}}},
        [&](const Values& values) { launch(product, left, right, values); },
        [&] { return wrong_values(product, expected, cells); });
}
