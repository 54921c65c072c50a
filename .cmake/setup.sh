# Sourced by the scripts that set up a Debian or Ubuntu machine and build into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ make cmake libeigen3-dev libboost-dev libopenblas-dev zlib1g-dev
                libhdf5-dev libzstd-dev libcli11-dev nlohmann-json3-dev)
test_packages=(doctest-dev python3-numpy python3-scipy python3-h5py python3-networkx)
r_packages=(r-base-core r-cran-cpp11 r-cran-matrix)

# Installs those of the named packages that are missing.
install_packages() {
    if [ -x "${CONDA_PREFIX:-}/bin/cmake" ] && [ -d "${CONDA_PREFIX:-}/include/eigen3" ]; then
        export CMAKE_PREFIX_PATH=$CONDA_PREFIX
        echo "Using the packages of the conda environment $CONDA_PREFIX" >&2
        return
    fi
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here, so use .cmake/environment.yml or install the like of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

cores=$(nproc 2>/dev/null || sysctl -n hw.ncpu)

# How many compilers may run at once. Each may need 3 GB.
build_jobs() {
    local jobs=$(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE) / 3000000000))
    echo $((jobs < 1 ? 1 : jobs < cores ? jobs : cores))
}

# build TARGET [CMAKE_OPTION...]
build() {
    cmake -S "$root" -B "$root/build" -DCMAKE_UNITY_BUILD=ON "${@:2}"
    cmake --build "$root/build" -j "$(build_jobs)" --target "$1"
}
