#!/bin/bash
# Downloads Debian packages, with all that they depend on, into FOLDER.
# It installs nothing and needs no root. The packages come from this machine's Debian mirror, signed by Debian.
# usage: fetch-debian.sh FOLDER SUITE ARCHITECTURE PACKAGE...
set -euo pipefail

folder=$(realpath "$1") suite=$2 architecture=$3
shift 3
state=$(mktemp --directory "$folder/apt.XXXXXX")
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{empty,lists/partial,archives/partial}
touch "$state/status"

# With an empty status file, apt takes nothing to be installed and fetches every dependency.
apt_get() {
    apt-get -qq -o "Dir::State::lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" \
        -o "Dir::Etc::preferences=$state/status" -o "Dir::Etc::preferencesparts=$state/empty" \
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none "$@"
}

# One unreachable source fails the update, yet Debian's may well have answered.
apt_get update || true
# shellcheck disable=SC2016 # The brackets are apt's.
mirror=$(apt_get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
if [ -z "$mirror" ]; then
    echo "No Debian mirror among apt's sources answered, so $1 cannot be fetched." >&2
    exit 1
fi

echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/suite.list"
from_suite=(-o "Dir::Etc::sourcelist=$state/suite.list" -o "Dir::Etc::sourceparts=$state/empty")
from_suite+=(-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture")
apt_get "${from_suite[@]}" update
apt_get "${from_suite[@]}" install --yes --download-only --no-install-recommends "$@"
mv "$state"/archives/*.deb "$folder"
