#!/usr/bin/env bash
# Installs the R package, after what Debian or Ubuntu lacks to build it. Arguments go to
# R CMD INSTALL.
set -euo pipefail
source "$(dirname "$0")/../../.cmake/setup.sh"

install_packages "${build_packages[@]}" "${r_packages[@]}"

# R ignores a personal library until its folder exists.
Rscript -e 'if (file.access(.libPaths()[1], 2) != 0) dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE)'
MAKEFLAGS=-j$(build_jobs) R CMD INSTALL "$@" "$root/examples/r"
