#!/bin/bash
# Breaks the sample with a daemon of its own and renders the README's picture: picture.sh BUILD_DIRECTORY
set -euo pipefail
build=$1
scratch=$(mktemp -d)
address=127.0.0.1:$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

"$build/fractured" --listen "$address" --data "$scratch/data" &
daemon=$!
trap 'kill "$daemon"; wait "$daemon"; rm -rf "$scratch"' EXIT

curl -fsS --noproxy '*' --retry 5 --retry-connrefused --data-binary "@$build/sample.obj" \
    "$address/v1/fracture?count=300&format=glb" -o "$scratch/sample.glb"

# Blender takes the first Python on PATH for its own, and it needs Debian's.
mkdir -p docs/images
PATH=/usr/bin:$PATH blender --background --factory-startup --python-exit-code 1 --python docs/tools/render.py -- \
    "$scratch/sample.glb" docs/images/sample.jpg --ramp --explode 1 --surface 2f8fa3 --interior f2c38b --size 1000 480 \
    --samples 80
