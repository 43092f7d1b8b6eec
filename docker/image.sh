#!/bin/bash
# Builds and runs the image: with Docker where an engine answers, otherwise with buildah. See docs/containers.md.
set -euo pipefail

usage() {
    cat >&2 <<END
Usage: $0 COMMAND
  build [STAGE]          builds the image, or stops after that stage
  run PORT [FLAG]...     serves on 127.0.0.1:PORT, with empty data, until SIGTERM or SIGINT
  check PORT             runs the health check in the container that serves on PORT
  once PROGRAM [ARG]...  runs a program in a new container
  config                 prints the image's configuration as JSON
  on-base FOLDER PROGRAM [ARG]...
                         runs a program as root in a new container of the base, which can read FOLDER as /mnt
IMAGE names the image (fracture), and PLATFORM its platform, such as linux/arm64.
BASE names the Debian 12 image to build on. $own_base is made by debootstrap if it is missing.
END
    exit 2
}

root=$(realpath "$(dirname "$0")/..")
image=${IMAGE:-fracture}
official_base=docker.io/library/debian:bookworm-slim
own_base=localhost/fracture-base:bookworm
scratch='' container=''

clean_up() {
    [ -z "$container" ] || buildah rm "$container" >/dev/null
    [ -z "$scratch" ] || rm -rf --one-file-system "$scratch"
}

fail() {
    echo "$0: $*" >&2
    exit 1
}

has_image() {
    "$engine" inspect --type image "$1" >/dev/null 2>&1
}

# Makes the likeness of Debian's slim image, from the mirror that this machine's apt uses.
bootstrap_base() {
    [ "$(id -u)" = 0 ] || fail "Making $own_base takes root. Set BASE to another image, or use sudo."
    "$root/.make/install-packages.sh" debootstrap
    local mirror
    # shellcheck disable=SC2016 # The field is apt's.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [ -n "$mirror" ] || fail "apt knows no Debian mirror. Run apt-get update, or set BASE."
    scratch=$(mktemp -d)
    local tree=$scratch/tree
    debootstrap --variant=minbase bookworm "$tree" "$mirror"
    printf 'path-exclude /usr/share/%s/*\n' doc info locale man >"$tree/etc/dpkg/dpkg.cfg.d/slim"
    printf '%s\n' 'path-include /usr/share/doc/*/copyright' force-unsafe-io >>"$tree/etc/dpkg/dpkg.cfg.d/slim"
    find "$tree"/usr/share/{doc,info,locale,man} "$tree"/var/{cache/apt,lib/apt/lists} ! -type d ! -name copyright -delete
    tar -C "$tree" --exclude './dev/*' -cf "$scratch/base.tar" .
    if [ "$engine" = docker ]; then
        docker import "$scratch/base.tar" "$own_base"
    else
        container=$(buildah from scratch)
        buildah add --quiet "$container" "$scratch/base.tar" /
        buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
        buildah commit --quiet "$container" "$own_base"
    fi
}

choose_base() {
    base=${BASE:-$official_base}
    if [ -z "${BASE:-}" ] && ! has_image "$base" && ! timeout 300 "$engine" pull "$base"; then
        echo "$base cannot be pulled, so the base is $own_base, made by debootstrap." >&2
        base=$own_base
    fi
    # The subshell cleans up after itself.
    if [ "$base" = "$own_base" ] && ! has_image "$base"; then
        (trap clean_up EXIT && bootstrap_base) >&2
    fi
}

build() {
    choose_base
    local own_platform options=(--file "$root/docker/Dockerfile" --build-arg "BASE=$base" --tag "$image")
    [ -z "${NODE_EXTRA_CA_CERTS:-}" ] || options+=(--secret "id=authority,src=$NODE_EXTRA_CA_CERTS")
    [ -z "${PLATFORM:-}" ] || options+=(--platform "$PLATFORM")
    [ -z "${1:-}" ] || options+=(--target "$1")
    if [ "$engine" = buildah ]; then
        # Version 1.28 knows BUILDPLATFORM only inside a stage.
        own_platform=$(buildah info --format '{{.host.os}}/{{.host.arch}}')
        options+=(--build-arg "BUILDER=$own_platform")
        if [ "$base" = "$own_base" ]; then
            [ "${PLATFORM:-$own_platform}" = "$own_platform" ] || [ "${1:-}" = build ] ||
                fail "$own_base is only for $own_platform. Set BASE to an image that also exists for $PLATFORM."
            options+=(--pull-never)
        fi
    fi
    # The OCI format has no health check.
    [ "$engine" = docker ] || options+=(--format docker --layers --force-rm)
    "$engine" build "${options[@]}" "$root"
}

# buildah answers a signal by killing the program, so SIGTERM goes past its processes to the first that is not its own.
# Before there is one, buildah itself is stopped.
stop_program() {
    local process=$1
    while process=$(pgrep --oldest --parent "$process"); do
        [[ $(ps -o args= -p "$process") == buildah* ]] || break
    done
    kill -TERM "${process:-$1}" 2>/dev/null || true
}

# In a session of its own, buildah does not see Ctrl-C.
run_with_buildah() {
    setsid buildah run "$@" &
    child=$!
    trap 'stop_program "$child"' TERM INT HUP
    # A signal interrupts `wait`; the last one gives the child's own status.
    while kill -0 "$child" 2>/dev/null; do wait "$child" || true; done
    wait "$child"
}

run() {
    local port=$1
    shift
    if [ "$engine" = docker ]; then
        exec docker run --rm --name "fracture-$port" --publish "127.0.0.1:$port:8080" "$image" --no-auth "$@"
    fi
    container=$(buildah from --pull-never --name "fracture-$port" "$image")
    buildah config --env "FRACTURED_LISTEN=127.0.0.1:$port" "$container"
    run_with_buildah "$container" -- fractured "$@"
}

check() {
    if [ "$engine" = docker ]; then
        docker exec "fracture-$1" fractured --check
    else
        buildah run "fracture-$1" -- fractured --check
    fi
}

once() {
    if [ "$engine" = docker ]; then
        exec docker run --rm --entrypoint "$1" "$image" "${@:2}"
    fi
    container=$(buildah from --pull-never "$image")
    # buildah can lose the last output of a program that ends at once, so it goes through files.
    scratch=$(mktemp -d)
    mkdir -m 777 "$scratch/output"
    local status=0
    run_with_buildah --volume "$scratch/output:/mnt" "$container" -- sh -c 'exec "$@" >/mnt/1 2>/mnt/2' sh "$@" || status=$?
    cat "$scratch/output/1"
    cat "$scratch/output/2" >&2
    return "$status"
}

on_base() {
    choose_base
    local volume
    volume=$(realpath "$1"):/mnt:ro
    if [ "$engine" = docker ]; then
        exec docker run --rm --volume "$volume" "$base" "${@:2}"
    fi
    container=$(buildah from --quiet "$base")
    run_with_buildah --volume "$volume" "$container" -- "${@:2}"
}

config() {
    if [ "$engine" = docker ]; then
        docker inspect --type image --format '{{json .Config}}' "$image"
    else
        buildah inspect --type image "$image" |
            python3 -c 'import json, sys; print(json.dumps(json.load(sys.stdin)["Docker"]["config"]))'
    fi
}

case ${1:-} in
build) [ $# -le 2 ] || usage ;;
config) [ $# = 1 ] || usage ;;
on-base) [ $# -gt 2 ] || usage ;;
run | check) [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || usage ;;
once) [ $# -gt 1 ] || usage ;;
*) usage ;;
esac

if timeout 10 docker info >/dev/null 2>&1; then
    engine=docker
else
    engine=buildah
    "$root/.make/install-packages.sh" buildah procps python3 >&2
    command -v buildah >/dev/null || fail "No Docker engine answers. Start one, or install buildah."
    # This needs no container runtime. Programs share the machine's network and process ids.
    export BUILDAH_ISOLATION=chroot
fi
[ "$1" = build ] || [ "$1" = on-base ] || has_image "$image" || fail "There is no image \"$image\". Run make image."

trap clean_up EXIT
case $1 in
build) build "${2:-}" ;;
on-base) on_base "${@:2}" ;;
run) run "${@:2}" ;;
check) check "$2" ;;
once) once "${@:2}" ;;
config) config ;;
esac
