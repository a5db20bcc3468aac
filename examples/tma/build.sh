#!/bin/sh
# Usage: NVSHMEM_PREFIX=FOLDER ./build.sh NAME [PROGRAM], which builds NAME.cu into NAME or PROGRAM.
set -eu
prefix=${NVSHMEM_PREFIX:?name the folder that holds the include and lib of NVSHMEM}
# pip's nvcc looks for its own libraries in lib64, which its wheels lack.
cuda_lib=$(dirname "$(command -v nvcc)")/../lib
[ -e "$cuda_lib/libcudadevrt.a" ] || cuda_lib=$prefix/lib
exec nvcc -O3 -std=c++17 -arch="${ARCH:-sm_90}" -rdc=true -I"$prefix/include" "$1.cu" -o "${2:-$1}" \
    -L"$prefix/lib" -L"$cuda_lib" -l:libnvshmem_host.so.3 -lnvshmem_device \
    -Xlinker --disable-new-dtags,-rpath,"$prefix/lib"
