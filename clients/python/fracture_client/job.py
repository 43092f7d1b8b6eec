"""A fracture that runs on the server while the caller does something else."""

from __future__ import annotations

import math
import time
from typing import Any, Callable

from .errors import BusyError, FractureError, JobCancelled, WaitTimeout, from_problem
from .result import Result, from_reply
from .transport import Transport

_LONGEST_HOLD_SECONDS = 20
_PROGRESS_HOLD_SECONDS = 1
_POLL_SECONDS = 0.1


class Job:
    """The properties tell what the server last said. Only the methods ask it again."""

    def __init__(self, transport: Transport, state: dict[str, Any]) -> None:
        self._transport = transport
        self._state = state

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.status}, {self.progress:.0%}>"

    @property
    def id(self) -> str:
        return str(self._state["id"])

    @property
    def key(self) -> str:
        return str(self._state["key"])

    @property
    def status(self) -> str:
        """queued, running, succeeded, failed or cancelled."""
        return str(self._state["status"])

    @property
    def done(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return float(self._state["progress"])

    @property
    def report(self) -> dict[str, Any] | None:
        """After success, the report without its long lists."""
        return self._state.get("report")

    @property
    def error(self) -> FractureError | None:
        """Why the job ended without a result."""
        if self.status == "cancelled":
            return JobCancelled("The job was cancelled, so it has no result.", "job_cancelled", 409)
        return from_problem(self._state["error"]) if self.status == "failed" else None

    def refresh(self) -> Job:
        return self._ask("GET")

    def cancel(self) -> Job:
        """Stops the job, unless it has ended."""
        return self._ask("DELETE")

    def wait(self, timeout: float | None = None, on_progress: Callable[[float], object] | None = None) -> Job:
        """Returns once the job has succeeded. Raises its `error`, or WaitTimeout after `timeout` seconds."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while True:
            if not self.done:
                self._poll(deadline, _PROGRESS_HOLD_SECONDS if on_progress else _LONGEST_HOLD_SECONDS)
            if on_progress:
                on_progress(self.progress)
            if self.done:
                break
            if time.monotonic() >= deadline:
                raise WaitTimeout(f"Job {self.id} is still {self.status} after {timeout} seconds.", "wait_timeout")
        error = self.error
        if error:
            raise error
        return self

    def result(self, timeout: float | None = None) -> Result:
        """Waits as `wait` does, then downloads the result."""
        self.wait(timeout)
        return from_reply(self._transport.request("GET", f"/v1/jobs/{self.id}/result"), self._state["cached"])

    def _poll(self, deadline: float, longest_hold: int) -> None:
        """The server holds an answer for whole seconds. In the last fraction of one, or if it is busy, we sleep."""
        hold = int(max(0, min(longest_hold, deadline - time.monotonic())))
        try:
            self._ask("GET", hold=hold, deadline=deadline, wait=hold or None)
        except BusyError:
            if deadline == math.inf:
                raise
            _sleep(longest_hold, deadline)
        if not hold and not self.done:
            _sleep(_POLL_SECONDS, deadline)

    def _ask(self, method: str, **options: Any) -> Job:
        self._state = self._transport.request(method, f"/v1/jobs/{self.id}", **options).json("id")
        return self


def _sleep(seconds: float, deadline: float) -> None:
    time.sleep(max(0, min(seconds, deadline - time.monotonic())))
