// CUDA's runtime and driver APIs. Only launches need their real parameters.
// clang-format off
typedef struct CUstream_st *cudaStream_t, *CUstream;
typedef struct CUevent_st *cudaEvent_t, *CUevent;
typedef struct CUgraph_st* cudaGraph_t;
typedef struct CUgraphExec_st* cudaGraphExec_t;
typedef struct CUgraphNode_st* cudaGraphNode_t;
typedef struct CUmod_st* CUmodule;
typedef struct CUlib_st* CUlibrary;
typedef struct CUfunc_st *CUfunction, *cudaFunction_t;
typedef struct CUctx_st* CUcontext;
typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle;
typedef int CUdevice;
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

typedef enum cudaError {
    cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorNotReady = 600,
    cudaErrorPeerAccessAlreadyEnabled = 704, cudaErrorNotSupported = 801, cudaErrorUnknown = 999
} cudaError_t;
enum CUresult { CUDA_SUCCESS, CUDA_ERROR_INVALID_VALUE };
enum cudaMemcpyKind {
    cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault };
enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMaxSharedMemoryPerBlock, cudaDevAttrWarpSize,
    cudaDevAttrClockRate, cudaDevAttrMultiProcessorCount, cudaDevAttrUnifiedAddressing,
    cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrCooperativeLaunch, cudaDevAttrMaxSharedMemoryPerBlockOptin,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor, cudaDevAttrMaxThreadsPerMultiProcessor };
enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout,
    cudaFuncAttributeNonPortableClusterSizeAllowed = 14 };
typedef enum cudaDataType_t {
    CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I, CUDA_R_8U = 8, CUDA_R_32I = 10, CUDA_R_16BF = 14,
    CUDA_R_64I = 24, CUDA_R_8F_E4M3 = 28, CUDA_R_8F_E5M2 } cudaDataType;
enum cudaStreamCaptureMode {
    cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed };
enum {
    cudaStreamDefault = 0, cudaStreamNonBlocking = 1, cudaEventDefault = 0,
    cudaEventBlockingSync = 1, cudaEventDisableTiming = 2, cudaHostAllocDefault = 0,
    cudaHostAllocPortable = 1, cudaHostAllocMapped = 2, cudaHostRegisterDefault = 0,
    cudaIpcMemLazyEnablePeerAccess = 1, CUDA_IPC_HANDLE_SIZE = 64 };
struct cudaIpcMemHandle_t { char reserved[64]; };
struct alignas(64) CUtensorMap { unsigned long long opaque[16]; };
struct cudaDeviceProp {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor;
    int major, minor, multiProcessorCount, warpSize, clockRate, maxThreadsPerBlock,
        maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3], l2CacheSize, pciBusID,
        pciDeviceID, pciDomainID, cooperativeLaunch, unifiedAddressing;
};
struct cudaFuncAttributes {
    size_t sharedSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, maxDynamicSharedSizeBytes;
};
struct cudaKernelNodeParams {
    void* func; dim3 gridDim, blockDim; unsigned sharedMemBytes; void **kernelParams, **extra;
};

enum cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore, cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributeCooperative,
    cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributeClusterDimension,
    cudaLaunchAttributeClusterSchedulingPolicyPreference,
    cudaLaunchAttributeProgrammaticStreamSerialization, cudaLaunchAttributeProgrammaticEvent,
    cudaLaunchAttributePriority, cudaLaunchAttributeMemSyncDomainMap,
    cudaLaunchAttributeMemSyncDomain };
union cudaLaunchAttributeValue {
    char pad[64];
    int cooperative, programmaticStreamSerializationAllowed, priority, memSyncDomain,
        clusterSchedulingPolicyPreference;
    struct { unsigned x, y, z; } clusterDim;
};
struct cudaLaunchAttribute { cudaLaunchAttributeID id; char pad[4]; cudaLaunchAttributeValue val; };
struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute* attrs;
    unsigned numAttrs;
};

// Clang turns <<< >>> into a call of one of these.
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
#define LAUNCH_(name) cudaError_t name(const void*, dim3, dim3, void**, size_t = 0, cudaStream_t = 0); \
    template <class T> cudaError_t name(T*, dim3, dim3, void**, size_t = 0, cudaStream_t = 0);
LAUNCH_(cudaLaunchKernel) LAUNCH_(cudaLaunchCooperativeKernel)
#undef LAUNCH_
template <class... Ps, class... As>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t*, void (*)(Ps...), As...);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void*, void**);

cudaError_t cudaGetLastError(), cudaPeekAtLastError(), cudaDeviceSynchronize(), cudaDeviceReset(),
    cudaGetDevice(...), cudaSetDevice(...), cudaGetDeviceCount(...), cudaGetDeviceProperties(...),
    cudaDeviceGetAttribute(...), cudaDeviceGetPCIBusId(...), cudaDeviceCanAccessPeer(...),
    cudaDeviceEnablePeerAccess(...), cudaDeviceGetStreamPriorityRange(...),
    cudaDriverGetVersion(...), cudaRuntimeGetVersion(...), cudaMemGetInfo(...), cudaMalloc(...),
    cudaMallocAsync(...), cudaMallocHost(...), cudaMallocManaged(...), cudaHostAlloc(...),
    cudaHostRegister(...), cudaHostUnregister(...), cudaHostGetDevicePointer(...), cudaFree(...),
    cudaFreeAsync(...), cudaFreeHost(...), cudaMemcpy(...), cudaMemcpyAsync(...), cudaMemcpy2D(...),
    cudaMemcpyPeerAsync(...), cudaMemcpyToSymbol(...), cudaMemcpyFromSymbol(...), cudaMemset(...),
    cudaMemsetAsync(...), cudaStreamCreate(...), cudaStreamCreateWithFlags(...),
    cudaStreamCreateWithPriority(...), cudaStreamDestroy(...), cudaStreamSynchronize(...),
    cudaStreamQuery(...), cudaStreamWaitEvent(...), cudaStreamBeginCapture(...),
    cudaStreamEndCapture(...), cudaEventCreate(...), cudaEventCreateWithFlags(...),
    cudaEventDestroy(...), cudaEventRecord(...), cudaEventSynchronize(...), cudaEventQuery(...),
    cudaEventElapsedTime(...), cudaGraphCreate(...), cudaGraphAddKernelNode(...),
    cudaGraphInstantiate(...), cudaGraphLaunch(...), cudaGraphDestroy(...),
    cudaGraphExecDestroy(...), cudaIpcGetMemHandle(...), cudaIpcOpenMemHandle(...),
    cudaIpcCloseMemHandle(...), cudaFuncSetAttribute(...), cudaFuncGetAttributes(...),
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(...), cudaOccupancyMaxPotentialBlockSize(...),
    cudaProfilerStart(), cudaProfilerStop();
const char *cudaGetErrorString(int), *cudaGetErrorName(int);
CUresult cuInit(...), cuDeviceGet(...), cuDeviceGetAttribute(...), cuCtxGetCurrent(...),
    cuCtxSynchronize(), cuGetErrorString(...), cuGetErrorName(...), cuModuleLoad(...),
    cuModuleLoadData(...), cuModuleUnload(...), cuModuleGetFunction(...), cuLaunchKernel(...),
    cuLaunchKernelEx(...), cuLaunchCooperativeKernel(...), cuStreamWriteValue32(...),
    cuStreamWaitValue32(...), cuStreamWriteValue64(...), cuStreamWaitValue64(...);
int nvtxRangePush(const char*), nvtxRangePushA(const char*), nvtxRangePop(), nvtxMarkA(const char*);
