// CUDA's built-in variables, types and intrinsics.
// clang-format off
#define VECTORS_(N, T) struct N##1 { T x; }; struct alignas(2 * sizeof(T)) N##2 { T x, y; }; \
    struct N##3 { T x, y, z; }; struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) N##4 { T x, y, z, w; }; \
    constexpr N##1 make_##N##1(T x) { return {x}; } \
    constexpr N##2 make_##N##2(T x, T y) { return {x, y}; } \
    constexpr N##3 make_##N##3(T x, T y, T z) { return {x, y, z}; } \
    constexpr N##4 make_##N##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS_(char, signed char) VECTORS_(uchar, unsigned char) VECTORS_(short, short)
VECTORS_(ushort, unsigned short) VECTORS_(int, int) VECTORS_(uint, unsigned) VECTORS_(long, long)
VECTORS_(ulong, unsigned long) VECTORS_(longlong, long long) VECTORS_(ulonglong, unsigned long long)
VECTORS_(float, float) VECTORS_(double, double)
#undef VECTORS_

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
constexpr int warpSize = 32;

// Arithmetic on these goes through float.
#define SMALL_FLOAT_(N, Bits) struct N { \
    Bits __x; \
    N() = default; \
    N(float value) : __x((Bits)value) {} \
    operator float() const { return __x; } \
    N& operator+=(float other) { return *this = N(__x + other); } \
    N& operator-=(float other) { return *this = N(__x - other); } \
    N& operator*=(float other) { return *this = N(__x * other); } \
    N& operator/=(float other) { return *this = N(__x / other); } };
#define PAIR_(N, Half) struct alignas(4) N { \
    Half x, y; \
    N() = default; \
    N(Half low, Half high) : x(low), y(high) {} \
    N& operator+=(N other) { x += other.x; y += other.y; return *this; } }; \
    N operator+(N, N), operator-(N, N), operator*(N, N), operator/(N, N);
SMALL_FLOAT_(__half, unsigned short) SMALL_FLOAT_(__nv_bfloat16, unsigned short)
SMALL_FLOAT_(__nv_fp8_e4m3, unsigned char) SMALL_FLOAT_(__nv_fp8_e5m2, unsigned char)
PAIR_(__half2, __half) PAIR_(__nv_bfloat162, __nv_bfloat16)
#undef SMALL_FLOAT_
#undef PAIR_
typedef __half half;
typedef __half2 half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
struct __nv_fp8x4_e4m3 { unsigned __x; __nv_fp8x4_e4m3() = default; explicit __nv_fp8x4_e4m3(float4); };
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };
#define CUDART_ZERO_BF16 nv_bfloat16(0)
#define CUDART_ONE_BF16 nv_bfloat16(1)
#define CUDART_INF_BF16 nv_bfloat16(INFINITY)
#define CUDART_INF_F INFINITY
__nv_fp8_storage_t __nv_cvt_float_to_fp8(float, int, int);
__nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2, int, int);
half __float2half(float), __float2half_rn(float), __int2half_rn(int), __ushort_as_half(ushort);
half2 __float2half2_rn(float), __float22half2_rn(float2), __floats2half2_rn(float, float),
    __halves2half2(half, half), __half2half2(half), make_half2(half, half);
nv_bfloat16 __float2bfloat16(float), __float2bfloat16_rn(float), __ushort_as_bfloat16(ushort);
nv_bfloat162 __float2bfloat162_rn(float), __float22bfloat162_rn(float2),
    __floats2bfloat162_rn(float, float), __halves2bfloat162(nv_bfloat16, nv_bfloat16),
    __bfloat162bfloat162(nv_bfloat16), make_bfloat162(nv_bfloat16, nv_bfloat16);
float __half2float(half), __bfloat162float(nv_bfloat16);
float2 __half22float2(half2), __bfloat1622float2(nv_bfloat162);
ushort __half_as_ushort(half), __bfloat16_as_ushort(nv_bfloat16);
#define SAME_(name) template <class T, class... Us> T name(T, Us...);
SAME_(__hadd) SAME_(__hsub) SAME_(__hmul) SAME_(__hdiv) SAME_(__hfma) SAME_(__hmax) SAME_(__hmin)
SAME_(__habs) SAME_(__hneg) SAME_(__hadd2) SAME_(__hsub2) SAME_(__hmul2) SAME_(__hfma2)
SAME_(__hmax2) SAME_(__hmin2) SAME_(__habs2) SAME_(__hneg2)
#undef SAME_

int __popc(unsigned), __popcll(unsigned long long), __ffs(int), __ffsll(long long), __clz(int),
    __clzll(long long), __mul24(int, int), __mulhi(int, int), __float_as_int(float),
    __float2int_rn(float), __float2int_rz(float), __float2int_rd(float), __float2int_ru(float);
unsigned __brev(unsigned), __umulhi(unsigned, unsigned), __umul24(unsigned, unsigned),
    __byte_perm(unsigned, unsigned, unsigned), __funnelshift_l(unsigned, unsigned, unsigned),
    __funnelshift_r(unsigned, unsigned, unsigned), __fns(unsigned, unsigned, int),
    __float_as_uint(float), __float2uint_rn(float), __float2uint_rz(float), __float2uint_rd(float),
    __float2uint_ru(float), __activemask(), __isShared(const void*), __isGlobal(const void*);
float __int_as_float(int), __uint_as_float(unsigned), __int2float_rn(int), __expf(float),
    __logf(float), __log2f(float), __sinf(float), __cosf(float), __powf(float, float),
    __saturatef(float), __frcp_rn(float), __fsqrt_rn(float), __frsqrt_rn(float),
    __fdividef(float, float), __fadd_rn(float, float), __fmul_rn(float, float),
    __fdiv_rn(float, float), __fmaf_rn(float, float, float);
long long clock64(), __double_as_longlong(double);
unsigned long long __umul64hi(unsigned long long, unsigned long long);
double __longlong_as_double(long long);
void sincosf(float, float*, float*), sincos(double, double*, double*);
// With two types they give way to std's, and to the user's own.
#define EXTREME_(name) template <class T, class U> \
    constexpr auto name(T a, U b) -> decltype(+a + b) { return std::__prelude_##name<decltype(+a + b)>(a, b); }
EXTREME_(min) EXTREME_(max)
#undef EXTREME_

void __syncthreads(), __syncwarp(unsigned = ~0u), __threadfence(), __threadfence_block(),
    __threadfence_system(), __barrier_sync(unsigned), __barrier_sync_count(unsigned, unsigned),
    __nanosleep(unsigned), __trap(), __brkpt(), cudaGridDependencySynchronize(),
    cudaTriggerProgrammaticLaunchCompletion();
int __syncthreads_count(int), __syncthreads_and(int), __syncthreads_or(int),
    __all_sync(unsigned, int), __any_sync(unsigned, int);
unsigned __ballot_sync(unsigned, int);
#define SHUFFLE_(name) template <class T> T name(unsigned, T, int, int = 32);
SHUFFLE_(__shfl_sync) SHUFFLE_(__shfl_up_sync) SHUFFLE_(__shfl_down_sync) SHUFFLE_(__shfl_xor_sync)
#undef SHUFFLE_
#define REDUCE_(op) template <class T> T __reduce_##op##_sync(unsigned, T);
REDUCE_(add) REDUCE_(min) REDUCE_(max) REDUCE_(and) REDUCE_(or) REDUCE_(xor)
#undef REDUCE_
template <class T> unsigned __match_any_sync(unsigned, T);
template <class T> unsigned __match_all_sync(unsigned, T, int*);

#define ATOMIC_(name) template <class T, class... Us> T name(T*, Us...); \
    template <class T, class... Us> T name##_block(T*, Us...); \
    template <class T, class... Us> T name##_system(T*, Us...);
ATOMIC_(atomicAdd) ATOMIC_(atomicSub) ATOMIC_(atomicExch) ATOMIC_(atomicMin) ATOMIC_(atomicMax)
ATOMIC_(atomicInc) ATOMIC_(atomicDec) ATOMIC_(atomicCAS) ATOMIC_(atomicAnd) ATOMIC_(atomicOr)
ATOMIC_(atomicXor)
#undef ATOMIC_
#define LOAD_(name) template <class T> T name(const T* from) { return *from; }
#define STORE_(name) template <class T> void name(T* to, std::remove_cv_t<T> value) { *to = value; }
LOAD_(__ldg) LOAD_(__ldca) LOAD_(__ldcg) LOAD_(__ldcs) LOAD_(__ldlu) LOAD_(__ldcv)
STORE_(__stwb) STORE_(__stcg) STORE_(__stcs) STORE_(__stwt)
#undef LOAD_
#undef STORE_
inline size_t __cvta_generic_to_shared(const void* pointer) { return (size_t)pointer; }
inline size_t __cvta_generic_to_global(const void* pointer) { return (size_t)pointer; }
inline void* __cvta_shared_to_generic(size_t address) { return (void*)address; }
