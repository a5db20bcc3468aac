# shellcheck shell=bash disable=SC2034
# Shared by the other scripts. Progress goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build pkg-config libboost-graph-dev libcli11-dev libfmt-dev
    libpugixml-dev libre2-dev libtomlplusplus-dev nlohmann-json3-dev libclang-19-dev llvm-19-dev
    libzstd-dev zlib1g-dev)
test_packages=(bash-completion ca-certificates libgmock-dev libgtest-dev libibverbs-dev
    librapidcheck-dev mandoc python3 python3-pip zsh)
wheels=${SHMEMTUNE_WHEELS:-$root/.cache/wheels}

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so install the like of these yourself: $*" >&2
        return
    fi
    local missing=() package as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    if ((EUID != 0)); then
        if [[ -n ${SHMEMTUNE_NO_SUDO-} ]] || ! command -v sudo >/dev/null; then
            echo "Some packages are missing. Run this as root, and then try again:" >&2
            echo "apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# install_wheels FOLDER PIP_ARGUMENT...
install_wheels() {
    local target=$1
    [[ -d $target ]] && return
    echo "Installing ${*: -1}" >&2
    rm -rf "$target.partial"
    python3 -m pip install --quiet --no-cache-dir --disable-pip-version-check \
        --root-user-action=ignore --target "$target.partial" "${@:2}"
    mv "$target.partial" "$target"
}

# build TARGET [CMAKE_OPTION...]. It says nothing when there is nothing to do.
build() {
    local target=$1
    shift
    if [[ ! -f $root/build/build.ninja || $# -gt 0 ]]; then
        cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING "$@" >&2
    fi
    ninja -C "$root/build" "$target" | sed -uE '/^ninja: (Entering|no work)|Re-checking globbed/d' >&2
}

# version_of NVSHMEM_PREFIX
version_of() {
    grep -rhE '^#define NVSHMEM_VENDOR_(MAJOR|MINOR|PATCH)_VERSION' "$1/include" |
        awk '{ part[substr($2, 16, 5)] = $3 } END { print part["MAJOR"] "." part["MINOR"] "." part["PATCH"] }'
}

# copy_nvshmem PREFIX COPY SED_SCRIPT: the same libraries, with an edit to the device code's header.
copy_nvshmem() {
    local header=include/non_abi/device/common/nvshmemi_common_device.cuh
    mkdir "$2"
    cp -r "$1/include" "$2"
    ln -s "$1/lib" "$2/lib"
    sed -i -E "$3" "$2/$header"
    if cmp -s "$1/$header" "$2/$header"; then
        echo "The edit does not fit $1/$header; it was written for NVSHMEM 3.9.1." >&2
        return 2
    fi
}

# json_value KEY...: the value at that path of the JSON on standard input.
json_value() {
    python3 -c 'import functools, json, sys
print(functools.reduce(dict.__getitem__, sys.argv[1:], json.load(sys.stdin)))' "$@"
}

# reported_value FOLDER KEY...: that of a stored run, by the executable in $shmemtune.
# shellcheck disable=SC2154
reported_value() {
    { "$shmemtune" report "$1" --format json || true; } | json_value "${@:2}"
}

# expect_decision DECISION HYPOTHESIS_FILE FOLDER [FLAG...]
expect_decision() {
    local decision
    "$shmemtune" experiment "$2" --seed 1 --out "$3" "${@:4}" || true
    decision=$(reported_value "$3" decision)
    echo "$2: expected $1, decided $decision."
    [[ $decision == "$1" ]]
}
