#!/usr/bin/env bash
# Installs what is missing, builds build/scena, and runs `scena demo` with these arguments.
set -euo pipefail
source "$(dirname "$0")/../.cmake/setup.sh"

install_packages "${build_packages[@]}"
build scena_command -DSCENA_BUILD_TESTS=OFF
exec "$root/build/scena" demo "$@"
