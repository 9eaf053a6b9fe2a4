#!/bin/sh
# Usage: packages.sh check|install build|run|test|fuzz|lint
# Finds out which Debian packages a job lacks. `check` names them and fails; `install` gets them.
set -eu
action=$1
job=$2
compiler=${CC:-cc}
missing=

program() { command -v "$1" >/dev/null 2>&1; }
header() { echo "#include <$1>" | $compiler -E -x c - >/dev/null 2>&1; }
library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -q "$1"; }
builds_32_bit() { echo '#include <errno.h>' | $compiler -m32 -E -x c - >/dev/null 2>&1; }
has_libfuzzer() { ls "$(clang -print-runtime-dir)"/libclang_rt.fuzzer*; } >/dev/null 2>&1

# need PACKAGE TEST...
need() {
    package=$1
    shift
    "$@" || missing="$missing $package"
}

need_for_build() {
    need gcc program "${compiler%% *}"
    need libc6-dev header stdio.h
    need libyaml-dev header yaml.h
    need libjansson-dev header jansson.h
    need libseccomp-dev header seccomp.h
}

need_for_run() {
    need_for_build
    need gnuplot-nox program gnuplot
}

need_for_test() {
    need_for_run
    need libcmocka-dev header cmocka.h
    for tool in bats jq gdb git sqlite3 python3 parallel g++ clang perl zstd zip unzip \
        heaptrack cmake; do
        need "$tool" program "$tool"
    done
    need librsvg2-bin program rsvg-convert
    need locales test -e /usr/share/i18n/locales/de_DE
    need libmimalloc-dev library libmimalloc.so
    need libjemalloc2 library libjemalloc.so
    need libtcmalloc-minimal4 library libtcmalloc_minimal.so
    need libgc1 library libgc.so
    [ "$(uname -m)" != x86_64 ] || need gcc-multilib builds_32_bit
}

need_for_fuzz() {
    need_for_build
    need clang program clang
    need libclang-rt-dev has_libfuzzer
    need jq program jq
}

need_for_lint() {
    need_for_test
    for tool in clang-format clang-tidy shellcheck chromium; do
        need "$tool" program "$tool"
    done
}

"need_for_$job"
[ -n "$missing" ] || exit 0

if [ "$action" = check ] || ! program apt-get; then
    echo "Missing packages:$missing" >&2
    echo "On Debian or Ubuntu, \`make run\` installs them, or: sudo apt-get install$missing" >&2
    exit 3
fi

echo "Installing these packages with apt-get:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086 # the list is split into words on purpose
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
