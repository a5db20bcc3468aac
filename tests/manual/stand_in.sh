#!/bin/sh
# Stands in for the tool or the program whose name it is run by. SOURCE_DIR names the checkout.
fixtures=$SOURCE_DIR/tests/fixtures
node=$SOURCE_DIR/examples/eight-gpu-node

gpus() {
    case $1 in
    topo) [ "$2" = -m ] && cat "$node/topo.txt" ;;
    *clocks.sm*) seq 0 7 | sed 's/.*/&, GPU-&, 1980, 1980, 2619, 700, 700, 40/' ;;
    *throttle_reasons*) seq 0 7 | sed 's/.*/0x0000000000000001/' ;;
    *pci.bus_id*) echo 'index, name, pci.bus_id' && seq 0 7 | sed 's/.*/&, Stand-in, 0000:0&:00.0/' ;;
    *compute_cap*) echo 'index, compute_cap' && seq 0 7 | sed 's/.*/&, 9.0/' ;;
    esac
}

# The program keeps its source beside it, and so knows whether it was patched.
compile() {
    while [ $# -gt 0 ]; do
        case $1 in *.cu) source=$1 ;; -o) program=$2 ;; esac
        shift
    done
    cp "$source" "$program.source" && ln -sf "$SOURCE_DIR/tests/manual/stand_in.sh" "$program"
}

# Every rank runs on this machine.
launch() {
    ranks=1 pids='' status=0
    while [ $# -gt 0 ]; do
        case $1 in
        --version) echo 'mpirun (Open MPI) 4.1.6' && exit ;;
        --mpi=list) echo pmi2 pmix && exit ;;
        --ntasks=*) ranks=${1#*=} ;;
        -n | -np) [ "$2" = 1 ] || ranks=2; shift ;;
        -N | -x | --host | --map-by | --rank-by | --bind-to | --gpus-per-node | --ntasks-per-node) shift ;;
        -*) ;;
        *) break ;;
        esac
        shift
    done
    for rank in $(seq 0 $((ranks - 1))); do
        PMI_RANK=$rank PMI_SIZE=$ranks SLURM_PROCID=$rank SLURM_LOCALID=$rank "$@" &
        pids="$pids $!"
    done
    for pid in $pids; do wait "$pid" || status=$?; done
    return "$status"
}

profile() {
    while [ "$1" != --metrics ]; do
        [ "$1" = --log-file ] && log=$2
        shift
    done
    shift 2
    case $1 in *new) table=arrays ;; *) table=records ;; esac
    "$@" && cp "$fixtures/ncu-2025.3/$table.raw.csv" "$log"
}

# The new program, and any under TMA, takes half the time.
application() {
    policy=${NVSHMEM_TMA_POLICY:-DISABLE}
    if [ -e "$0.source" ] && grep -q shmemtune_probe "$0.source"; then
        [ "$policy" = ENABLE ] && exec cat "$fixtures/tma-verify/bulk-enable.log"
        exec cat "$fixtures/tma-verify/bulk-disable.log"
    fi
    case $0:$policy in *new:* | *:ENABLE) time=200 ;; *) time=400 ;; esac
    printf 'time %s.%s us\nPASS\n' $time $(($$ % 10))
}

case ${0##*/}:$* in
nvidia-smi:*) gpus "$@" ;;
ibv_devinfo:) cat "$node/ports.txt" ;;
ibv_devinfo:*) exit 1 ;;
nvcc:--version) echo 'Cuda compilation tools, release 13.0, V13.0.88' ;;
nvcc:*) compile "$@" ;;
make:) compile ring.cu -o ring ;;
make:*) compile ring.cu -o "$1" ;;
mpirun:* | srun:*) launch "$@" ;;
ncu:*) profile "$@" ;;
compute-sanitizer:*) cat "$fixtures/tma-verify/synccheck-clean.log" ;;
shmemtune-benchmark:*@*) exec "$fixtures/workload_stand_in.sh" "$@" ;;
shmemtune-benchmark:*) exec "$fixtures/stand_in.sh" "$@" ;;
shmem_*) [ "$PMI_RANK" != 0 ] || cat "$fixtures/package-1-perftest/same-node/02-shmem_put_latency-1.stdout" ;;
*) application ;;
esac
