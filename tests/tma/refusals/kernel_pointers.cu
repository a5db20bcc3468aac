// tma: kernel=in_table expect=refuse line=34
// tma: kernel=in_ternary expect=refuse line=40
// tma: kernel=overwritten expect=refuse line=44
// tma: kernel=pointer_escapes expect=refuse line=51
// tma: kernel=only_target expect=patch
// The launch goes through a pointer that may hold another kernel, or the pointer gets away.
#include <nvshmem.h>
#include <nvshmemx.h>

using Kernel = void (*)(char*, const char*, int);

__global__ void other(char* dst, const char* src, int) { dst[threadIdx.x] = src[threadIdx.x]; }

__global__ void in_ternary(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void overwritten(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void in_table(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void pointer_escapes(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

__global__ void only_target(char* dst, const char* src, int pe) {
    nvshmemx_putmem_block(dst, src, 65536, pe);
}

Kernel table[] = {other, in_table};
void remember(void* kernel);

void launch(char* dst, const char* src, int pe, bool local) {
    void* args[] = {&dst, &src, &pe};

    Kernel chosen = local ? other : in_ternary;
    chosen<<<1, 128>>>(dst, src, pe);

    void* changed = (void*)overwritten;
    if (local) changed = (void*)other;
    cudaLaunchKernel(changed, 1, 128, args, 0, 0);

    in_table<<<1, 128>>>(dst, src, pe);

    void* kept = (void*)pointer_escapes;
    cudaLaunchKernel(kept, 1, 128, args, 0, 0);
    remember(kept);

    void* fixed = (void*)only_target;
    cudaLaunchKernel(fixed, 1, 128, args, 0, 0);
}
