#!/bin/sh
# Gradescope runs this once, as root, when it builds the image.
set -eu
cd "${AUTOGRADER:-/autograder}/source"
mkdir -p mdriver
tar -xf mdriver.tar -C mdriver
cd mdriver
scripts/packages.sh install build
command -v make >/dev/null || apt-get install -qq make
make -s -j"$(nproc)"
