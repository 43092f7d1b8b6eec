#!/bin/bash
# pack.sh BUILD VERSION MAINTAINER: makes a package in BUILD of the files installed in BUILD/deb/debian/fracture.
# For another architecture, it runs under dpkg-architecture, with SYSROOT and EMULATOR as in cross.mk.
set -euo pipefail
umask 022

here=$(realpath "$(dirname "$0")")
version=$2 maintainer=$3 root=debian/fracture

# Debian's tools expect to stand in a source package.
cd "$1/deb"
sed "s/@MAINTAINER@/$maintainer/" "$here/control" >debian/control
printf 'fracture (%s) stable; urgency=medium\n\n  * Built from source.\n\n -- %s  %s\n' \
    "$version" "$maintainer" "$(date --rfc-email)" >debian/changelog

binaries=("$root"/usr/bin/* "$root"/usr/libexec/fracture/* "$root"/usr/lib/*/libfracture.so."$version")
strip=${SYSROOT:+$DEB_HOST_GNU_TYPE-}strip
"$strip" --strip-unneeded "${binaries[@]}"
"$strip" --strip-debug "$root"/usr/lib/*/libfracture.a

# Debian keeps a package's licences in one file, which is also the only documentation that slim images install.
docs=$root/usr/share/doc/fracture
{ cat $docs/LICENSE && echo && cat $docs/NOTICE; } >$docs/copyright
rm $docs/LICENSE $docs/NOTICE

# manual PROGRAM SUMMARY OTHER_PROGRAM
manual() {
    help2man --no-info --name "$2" --source "Fracture $version" --include <(printf '[SEE ALSO]\n.BR %s (1)\n' "$3") \
        "${EMULATOR:+$EMULATOR }$root/usr/bin/$1" | gzip -9n >"$root/usr/share/man/man1/$1.1.gz"
}
mkdir -p $root/usr/share/man/man1
manual fracture "break meshes into closed fragments" fractured
manual fractured "serve an HTTP API that breaks meshes" fracture

install -D "$here/postinst.sh" $root/DEBIAN/postinst
install -D "$here/prerm.sh" $root/DEBIAN/prerm
echo "activate-noawait ldconfig" >$root/DEBIAN/triggers
echo "libfracture ${version%%.*} fracture (>= $version)" >$root/DEBIAN/shlibs
(cd $root && find lib usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

dpkg-shlibdeps ${SYSROOT:+"-S$SYSROOT"} "${binaries[@]}"
dpkg-gencontrol -P$root
dpkg-deb --root-owner-group -Zgzip --build $root ..
