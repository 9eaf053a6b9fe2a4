#!/bin/sh
# Usage: pack.sh gradescope|autolab COURSE
# Writes what the site asks for into the current folder. COURSE holds course.yaml and its traces.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
if [ $# -ne 2 ] || [ ! -f "$2/course.yaml" ] || [ ! -d "$here/$1" ]; then
    echo "usage: $0 gradescope|autolab FOLDER, where FOLDER holds course.yaml" >&2
    exit 2
fi
draft=$(mktemp -d)
trap 'rm -rf "$draft"' EXIT
cp -RL "$2" "$draft/files"
chmod -R u+w "$draft/files"

if [ "$1" = gradescope ]; then
    cp "$here/gradescope/setup.sh" "$here/gradescope/run_autograder" "$draft/files"
    git -C "$here/.." archive -o "$draft/files/mdriver.tar" HEAD
    (cd "$draft/files" && zip -qr ../autograder.zip .)
    mv "$draft/autograder.zip" .
    echo "Upload autograder.zip."
else
    cp "$here/autolab/grade.sh" "$draft/files"
    tar -cf "$draft/autograde.tar" -C "$draft/files" .
    cp "$draft/autograde.tar" "$here/autolab/autograde-Makefile" .
    echo "Upload autograde.tar and autograde-Makefile."
fi
