#!/bin/bash
# Runs the load test against a new container of the image. The argument is the path of k6.
set -euo pipefail

here=$(dirname "$0")
k6=$1
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
export FRACTURE_SERVER=http://127.0.0.1:$port
scratch=$(mktemp -d)

"$here/../image.sh" run "$port" --workers 2 --max-queue 32 >"$scratch/log" 2>&1 &
container=$!

stop() {
    kill -TERM "$container" 2>/dev/null || true
    wait "$container"
}
trap 'stop 2>/dev/null || true; rm -r "$scratch"' EXIT

fail() {
    tail -n 20 "$scratch/log" >&2
    echo "Load test failed: $*" >&2
    exit 1
}

until curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null "$FRACTURE_SERVER/readyz"; do
    kill -0 "$container" 2>/dev/null || fail "the container did not start."
    [ "$SECONDS" -lt 180 ] || fail "the container was not ready within three minutes."
    sleep 0.2
done

# The summary is held back until the container has stopped, so that it comes last.
echo "Loading $FRACTURE_SERVER: cold jobs, cache hits, an asset build, overload."
status=0
"$k6" run --no-usage-report --quiet --address '' "$here/main.js" >"$scratch/summary" || status=$?
stopped=0
stop || stopped=$?
cat "$scratch/summary"
[ "$stopped" = 0 ] || fail "the container ended with the status $stopped."
if [ "$status" != 0 ]; then
    grep -q '^Load test failed' "$scratch/summary" || echo "Load test failed: k6 ended with the status $status." >&2
    exit "$status"
fi
