#!/bin/bash
# Unpacks a program of another Debian suite, with all its libraries, and writes FOLDER/run, which starts it.
# usage: unpack-debian.sh FOLDER SUITE PROGRAM [MORE_PACKAGES...]
set -euo pipefail

folder=$(realpath --canonicalize-missing "$1") suite=$2 program=$3
shift 2
mkdir -p "$folder/root"
state=$(mktemp --directory "$folder/apt.XXXXXX")
trap 'rm -rf "$state"' EXIT

"$(dirname "$0")/fetch-debian.sh" "$state" "$suite" "$(dpkg --print-architecture)" "$@"
for archive in "$state"/*.deb; do
    dpkg-deb --extract "$archive" "$folder/root"
done

# The suite's C library works only with its own loader. Three packages keep their libraries in folders of their own.
{
    cat <<'END'
#!/bin/sh
usr=$(dirname "$(realpath "$0")")/root/usr
for loader in "$usr"/lib/*/ld-linux*.so.*; do lib=${loader%/*}; done
export PYTHONHOME="$usr"
END
    echo "program=$program"
    cat <<'END'
exec "$loader" --library-path "$lib:$lib/pulseaudio:$lib/blas:$lib/lapack:$usr/lib" "$usr/bin/$program" "$@"
END
} >"$state/run"
install "$state/run" "$folder/run"
