#!/bin/sh
# Restarts a daemon that is running, and starts none that is not.
set -eu

if [ "$1" = configure ] && [ -z "${DPKG_ROOT:-}" ] && [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
    systemctl try-restart fractured.service || true
fi
