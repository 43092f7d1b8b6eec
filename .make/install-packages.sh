#!/bin/sh
# Installs those of the named Debian packages that are missing.
set -eu

# Other systems name their packages differently; there the compiler says what is missing.
command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || exit 0

# shellcheck disable=SC2016 # The braces are dpkg-query's.
installed=$(dpkg-query --show --showformat '${db:Status-Status}:${Package} ' "$@" 2>/dev/null || true)
missing=
for package; do
    case " $installed" in
    *" installed:$package "*) ;;
    *) missing="$missing $package" ;;
    esac
done
[ -n "$missing" ] || exit 0

echo "Installing missing Debian packages:$missing"
if [ "$(id -u)" = 0 ]; then
    as_root=
elif command -v sudo >/dev/null; then
    as_root=sudo
else
    echo "That takes root, and there is no sudo. As root, run: apt-get update && apt-get install$missing" >&2
    exit 1
fi

apt_get() {
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# One unreachable source fails the update, yet the others may well hold the packages.
apt_get update || echo "apt-get update failed; trying the package lists that are there." >&2
# shellcheck disable=SC2086 # One word for each package.
apt_get install --yes --no-install-recommends $missing
