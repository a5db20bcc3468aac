// Clang reads this before each file, in place of what nvcc includes. Nothing here is compiled into
// shmemtune. A function with a body is inlined like the user's own, and lower/intrinsics.cpp knows
// some of the others by name.
// clang-format off
#pragma once
// One pass then reads both sides, and no call is refused for crossing between them.
#pragma clang force_cuda_host_device begin

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_RDC__ 1
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 0
#define CUDA_VERSION 12080
#define CUDART_VERSION 12080
#undef __clang__

#define __global__ __attribute__((global, annotate("shmemtune.kernel")))
#define __device__ __attribute__((annotate("shmemtune.device")))
#define __shared__ __attribute__((shared, annotate("shmemtune.shared")))
#define __host__
#define __constant__ __attribute__((annotate("shmemtune.constant")))
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __inline_hint__
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __align__(n)
#define __launch_bounds__(threads, ...) __attribute__((launch_bounds(threads)))
#define __cluster_dims__(...)
#define __maxnreg__(n)
#define CUDART_CB

// Decorators of libraries that may be missing. One that is undefined ruins what follows it.
#define CUTLASS_DEVICE inline __device__
#define CUTLASS_HOST_DEVICE inline __device__
#define CUTLASS_HOST inline
#define CUTLASS_GLOBAL __global__ static
#define CUTLASS_PRAGMA_UNROLL
#define CUTLASS_PRAGMA_NO_UNROLL
#define CUTE_DEVICE inline __device__
#define CUTE_HOST_DEVICE inline __device__
#define CUTE_HOST inline
#define CUTE_UNROLL
#define CUTE_NO_UNROLL
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __device__
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads)
#define KOKKOS_FUNCTION __device__
#define KOKKOS_INLINE_FUNCTION inline __device__
#define KOKKOS_FORCEINLINE_FUNCTION inline __device__
#define KOKKOS_LAMBDA [=] __device__
#define _CCCL_DEVICE __device__
#define _CCCL_HOST_DEVICE __device__

#include "c_library.h"
#include "cxx_core.h"
#include "cuda_device.h"
#include "cuda_host.h"
#include "nvshmem_api.h"
#include "guesses.h"  // Written for each parse; see guesses.cpp.
