#!/bin/bash
# Installs the package with apt, runs it and purges it. It changes the system, so `make deb-test` gives it a container.
# usage: install.sh PACKAGE [EMULATOR]
set -euo pipefail
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR

package=$1 emulator=("${@:2}")
architecture=$(dpkg-deb --field "$package" Architecture)
export DEBIAN_FRONTEND=noninteractive
cd "$(mktemp --directory)"

# Slim images leave out the manual.
sed -i '/^path-exclude/d' /etc/dpkg/dpkg.cfg.d/*
dpkg --add-architecture "$architecture"
apt-get -qq update
apt-get -qq install --no-install-recommends "$package" ${2:+qemu-user} >apt.log
[ -z "$(dpkg --verify fracture)" ]
grep -q 'The Fracture authors' /usr/share/doc/fracture/copyright
zgrep -qF '\-\-listen' /usr/share/man/man1/fractured.1.gz
zgrep -qF '\-\-count' /usr/share/man/man1/fracture.1.gz

# Only what the package asked for is here, and every symbol must be found in it.
export LD_BIND_NOW=1
"${emulator[@]}" /usr/libexec/fracture/fracture-decode 2>decoder.log || [ $? = 2 ]
grep -q 'decodes FBX' decoder.log

"${emulator[@]}" /usr/bin/fractured --listen 127.0.0.1:0 --data data 2>daemon.log &
daemon=$!
trap 'kill "$daemon" 2>/dev/null || true' EXIT
for _ in {1..600}; do
    address=$(grep -os -m1 '127\.0\.0\.1:[0-9]*' daemon.log) && break
    sleep 0.1
done
"${emulator[@]}" /usr/bin/fracture --box 1,2,3 --count 7 -o served.glb --server "http://$address"
"${emulator[@]}" /usr/bin/fracture --box 1,2,3 --count 7 -o local.glb --local
[ "$(head -c4 served.glb)" = glTF ]
cmp served.glb local.glb
kill "$daemon"
wait "$daemon"

apt-get -qq purge fracture >>apt.log
left=$(find /etc /usr /var/lib -name '*fracture*')
[ -z "$left" ] || { echo "Left after the purge: $left" >&2 && exit 1; }
echo "The package for $architecture installs, runs and is purged."
