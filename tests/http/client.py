"""Runs the command-line client that was built beside the daemon."""

import os
import subprocess

from service import PATIENCE_SECONDS, PROGRAM


def start_client(folder, *words, variables=None, stderr=subprocess.PIPE):
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith("FRACTURE_") and not name.lower().endswith("_proxy")}
    return subprocess.Popen([PROGRAM.with_name("fracture").resolve(), *map(str, words)], cwd=folder, text=True,
                            env=environment | (variables or {}), stdout=subprocess.PIPE, stderr=stderr)


def client(folder, *words, status=0, **options):
    """The standard output and the standard error."""
    with start_client(folder, *words, **options) as process:
        try:
            out, errors = process.communicate(timeout=PATIENCE_SECONDS)
        finally:
            process.kill()
    assert process.returncode == status, (out, errors)
    assert "Sanitizer" not in (errors or ""), errors
    return out, errors


def address(server):
    return f"http://127.0.0.1:{server.port}"


def names(folder):
    return sorted(path.name for path in folder.iterdir())
