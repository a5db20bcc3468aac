// tma: kernel=calls_extern expect=refuse line=23
// tma: kernel=calls_pointer expect=refuse line=28
// tma: kernel=calls_virtual expect=refuse line=33
// tma: kernel=calls_defined expect=patch
// A callee whose body is out of sight may put from every thread, or register for itself.
#include <nvshmem.h>
#include <nvshmemx.h>

extern __device__ void elsewhere(char* data);
__device__ void here(char* data) { data[threadIdx.x] = 0; }

struct Epilogue {
    __device__ virtual void run(char*) const {}
};

__global__ void calls_defined(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
    here(dst + 65536);
}

__global__ void calls_extern(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
    elsewhere(dst + 65536);
}

__global__ void calls_pointer(char* dst, const char* src, int pe, void (*then)(char*)) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
    then(dst + 65536);
}

__global__ void calls_virtual(char* dst, const char* src, int pe, const Epilogue* epilogue) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
    epilogue->run(dst + 65536);
}

void launch(char* dst, const char* src, int pe, void (*then)(char*), const Epilogue* epilogue) {
    calls_defined<<<1, 128>>>(dst, src, pe);
    calls_extern<<<1, 128>>>(dst, src, pe);
    calls_pointer<<<1, 128>>>(dst, src, pe, then);
    calls_virtual<<<1, 128>>>(dst, src, pe, epilogue);
}
