#!/bin/bash
# Unpacks libraries of this Debian release for another architecture, as a root to compile, link and run against.
# usage: sysroot.sh FOLDER ARCHITECTURE PACKAGE...
set -euo pipefail

folder=$1 architecture=$2
shift 2
work=$(mktemp --directory "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
root=$work/root
mkdir -p "$root/DEBIAN"

"$(dirname "$0")/fetch-debian.sh" "$work" "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$architecture" "$@"
for archive in "$work"/*.deb; do
    dpkg-deb --extract "$archive" "$root"
    # From these, dpkg-shlibdeps learns the package and the version that each library and symbol calls for.
    dpkg-deb --control "$archive" "$archive.control"
done
cat "$work"/*.control/shlibs >"$root/DEBIAN/shlibs"
cat "$work"/*.control/symbols >"$root/DEBIAN/symbols"

# An absolute link would lead to this machine's own files.
find "$root" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln --symbolic --force --no-dereference --relative "$root$(readlink "$link")" "$link"
done

rm -rf "$folder"
mv "$root" "$folder"
