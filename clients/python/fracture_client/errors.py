"""The exceptions, and which of them stands for a problem that the server reports."""

from __future__ import annotations

from typing import Any, Mapping


class FractureError(Exception):
    """`code` is stable and `detail` is for people. `status` is HTTP's, or None if the server gave none."""

    def __init__(self, detail: str, code: str = "error", status: int | None = None,
                 parameter: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code
        self.status = status
        self.parameter = parameter


class ParameterError(FractureError):
    """The request is at fault, usually in the one that `parameter` names."""


class MeshError(FractureError):
    """The mesh cannot be read or broken, or the job is beyond the server's limits."""


class AccessError(FractureError):
    """The token is missing or unknown, or the server does not answer to this host name."""


class NotFoundError(FractureError):
    """The server has no such mesh, job or result, or has it no longer."""


class BusyError(FractureError):
    """The server was still full or unavailable at the last retry."""


class JobCancelled(FractureError):
    """The job was cancelled, so it has no result."""


class WaitTimeout(FractureError):
    """The time given to `Job.wait` is up. The job goes on."""


class TransportError(FractureError):
    """No whole answer came, or it was not Fracture's."""


_BY_STATUS = {
    400: ParameterError, 401: AccessError, 403: AccessError, 404: NotFoundError, 410: NotFoundError,
    413: MeshError, 415: MeshError, 422: MeshError, 429: BusyError, 503: BusyError,
}


def from_problem(problem: Mapping[str, Any]) -> FractureError:
    status, code = problem["status"], problem["code"]
    kind = JobCancelled if code == "job_cancelled" else _BY_STATUS.get(status, FractureError)
    return kind(problem["detail"], code, status, problem.get("parameter"))


def bad_parameter(name: str, detail: str) -> ParameterError:
    return ParameterError(detail, "bad_parameter", parameter=name)
