#!/bin/sh
# Fills the current folder with the files, programs and tools that the manual's commands name.
set -eu
fixtures=$SOURCE_DIR/tests/fixtures
stand_in() { for name; do ln -s "$SOURCE_DIR/tests/manual/stand_in.sh" "$name"; done; }

mkdir bin build include src
stand_in bin/nvidia-smi bin/ibv_devinfo bin/nvcc bin/make bin/mpirun bin/srun bin/ncu bin/python \
    bin/compute-sanitizer app app-new good-app old new
for release in 3.7.2 3.8.0 3.9.1; do
    prefix=nvshmem-$release
    mkdir -p $prefix/include $prefix/lib $prefix/bin/perftest/device/pt-to-pt
    touch $prefix/include/nvshmem.h $prefix/lib/libnvshmem_device.a $prefix/lib/libnvshmem_host.so.3 \
        $prefix/lib/nvshmem_transport_ibrc.so $prefix/lib/nvshmem_transport_ibgda.so
    echo "NVSHMEM_BASE_VERSION := $release" >$prefix/version.txt
    stand_in $prefix/bin/perftest/device/pt-to-pt/shmem_put_tma_bw
done
cp -r nvshmem-3.9.1 cft-off
cp -r nvshmem-3.9.1 cft-on

# The walk-through starts inside the examples, and the other pages beside them.
cp -r "$SOURCE_DIR/examples" "$SOURCE_DIR/examples"/* .
cat eight-gpu-node/* >paste.txt
cp eight-gpu-node/ports.txt ibv_devinfo.txt
shmemtune probe eight-gpu-node --save node.json >/dev/null
cp "$SOURCE_DIR/tests/doctor/logs/hca-list-matches-nothing.3.9.1.log" slurm-1234.out
printf '#!/bin/sh\nexport NVSHMEM_HCA_LIST=mlx5_77\nsrun ./app\n' >job.sbatch
printf 'env:\n- name: NVSHMEM_HCA_LIST\n  value: mlx5_0\n' >pod.yaml

cat >ring.cu <<'END'
#include <nvshmemx.h>
__global__ void ring(int* to, const int* from, int n, int peer) {
    nvshmemx_int_put_nbi_block(to, from, n, peer);
    nvshmem_quiet();
}
void send(int* to, int* from, int n, int peer) { ring<<<1, 256>>>(to, from, n, peer); }
END
cp ring.cu kernel.cu
cp ring.cu src
echo '[{"directory": "..", "file": "src/ring.cu", "command": "nvcc -c src/ring.cu"}]' \
    >build/compile_commands.json

cp -r "$fixtures/package-2-releases" PACKAGE
cp "$fixtures/package-1-perftest/same-node/02-shmem_put_latency-1.stdout" old.txt
cp "$fixtures/package-1-perftest/same-node/03-shmem_put_latency-2.stdout" new.txt
cp old.txt put_bw.txt
printf '| size | TMA off | TMA on |\n|---|---|---|\n| 4K | 8 | 3 |\n| 4M | 650 | 970 |\n' >table.md
cp "$fixtures"/nsys-2025.3/* .
cp "$fixtures/ncu-2025.3/records.raw.csv" counters.csv
cp -r "$fixtures/profile-1" old-profile
cp -r "$fixtures/profile-1" new-profile
cp counters.csv a.csv
sed s/advance/advance_tiled/ "$fixtures/ncu-2025.3/arrays.raw.csv" >b.csv
