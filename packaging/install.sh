#!/bin/bash
# Usage: install.sh install PROGRAM BUILD | install.sh uninstall
# mdriver finds everything relative to its real path, so the tree keeps its layout in lib/mdriver.
set -euo pipefail
shopt -s nullglob extglob
umask 022

root=${DESTDIR:-}${PREFIX/#\~/$HOME}
tree=$root/lib/mdriver
link=$root/bin/mdriver
manual=$root/share/man/man1/mdriver.1
completion=$root/share/bash-completion/completions/mdriver
documents=$root/share/doc/mdriver

if [[ -e $tree && (-e $tree/Makefile || ! -e $tree/build/worker) ]]; then
    echo "$tree was not made by \`make install\`, so it is left alone." >&2
    exit 2
fi

# copy_tree PROGRAM BUILD FOLDER
copy_tree() {
    cp -R --parents -t "$3" driver/worker/adapter.h \
        @(README.md|adapter|allocators|autograders|docs|examples|experiments|memlib|profiles|starter|traces)
    install -D -t "$3" "$1"
    mkdir "$3/build"
    (cd "$2" && tar -c worker?(32|.so) libmmgc.a {allocators,peers,preload}/*.so) |
        tar -x --no-same-owner -C "$3/build"
    chmod -R u=rwX,go=rX "$3"
}

install_all() {
    mkdir -p "$root/lib" "${link%/*}" "${manual%/*}" "${completion%/*}" "${documents%/*}"
    # A failure while copying keeps the earlier installation.
    draft=$(mktemp -d "$tree.XXXXXX")
    trap 'rm -rf "$draft"' EXIT
    copy_tree "$1" "$2" "$draft"
    rm -rf "$tree"
    mv "$draft" "$tree"
    ln -sfT ../lib/mdriver/mdriver "$link"
    ln -sfT ../../lib/mdriver/docs "$documents"
    packaging/manual.sh "$link" >"$manual"
    install -m 644 packaging/completion.bash "$completion"
    echo "Installed $link"
}

case $1 in
install) install_all "$2" "$3" ;;
uninstall) rm -rf "$tree" && rm -f "$link" "$manual" "$completion" "$documents" ;;
esac
