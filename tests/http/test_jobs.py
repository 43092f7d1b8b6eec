"""Jobs, and what of them outlives the daemon."""

import uuid

import pytest

from contract import conforming, problem
from meshes import U, U_VOLUME
from results import check_fragments, read_gltf


def test_a_job_can_be_awaited_and_fetched(daemon):
    created = daemon.post("/v1/jobs", U, count=200, seed=1)
    assert created.status in (200, 202)
    job = conforming(created.json(), "Job")
    assert created.status == 200 or created.headers["Location"].endswith(f"/v1/jobs/{uuid.UUID(job['id'])}")

    ended = conforming(daemon.await_job(job), "Job")
    assert (ended["status"], ended["progress"], ended["cached"]) == ("succeeded", 1, False)
    result = daemon.get(f"/v1/jobs/{job['id']}/result").expect(200)
    assert len(check_fragments(read_gltf(result.body), U_VOLUME)) == ended["report"]["fragments"]
    assert result.key == job["key"]
    assert daemon.get(ended["result"]).body == daemon.fracture(U, count=200, seed=1).body == result.body


def test_a_client_may_prefer_to_wait(daemon):
    assert daemon.post("/v1/jobs", U, {"Prefer": "wait=60"}, seed=2).expect(200).json()["status"] == "succeeded"


def test_a_job_with_a_cached_result_has_ended_at_once(daemon):
    daemon.fracture(U, seed=3).expect(200)
    job = daemon.post("/v1/jobs", U, seed=3).expect(200).json()
    assert (job["status"], job["cached"]) == ("succeeded", True)


def test_a_failed_job_gives_its_error(start_daemon):
    daemon = start_daemon("--job-memory", "1M")
    job = conforming(daemon.await_job(daemon.post("/v1/jobs", U, count=100000).json()), "Job")
    assert (job["status"], job["error"]["code"]) == ("failed", "job_memory")
    assert problem(daemon.get(f"/v1/jobs/{job['id']}/result"), 422)["code"] == "job_memory"


def test_running_and_queued_jobs_can_be_cancelled(start_daemon):
    daemon = start_daemon("--workers", 1)
    jobs = [daemon.post("/v1/jobs", U, count=1000000, seed=seed).expect(202).json() for seed in range(2)]
    for job in reversed(jobs):
        path = f"/v1/jobs/{job['id']}"
        assert problem(daemon.get(path + "/result"), 409)["code"] == "job_not_finished"
        assert conforming(daemon.request("DELETE", path).expect(200).json(), "Job")["status"] == "cancelled"
        assert problem(daemon.get(path + "/result"), 409)["code"] == "job_cancelled"
    daemon.fracture(U).expect(200)


def test_jobs_are_listed_newest_first_in_pages(start_daemon):
    daemon = start_daemon()
    ids = [daemon.await_job(daemon.post("/v1/jobs", U, seed=seed).json())["id"] for seed in range(3)]
    first = conforming(daemon.get("/v1/jobs", limit=2).expect(200).json(), "JobPage")
    last = daemon.get("/v1/jobs", limit=2, cursor=first["next"]).expect(200).json()
    assert ([job["id"] for job in first["jobs"] + last["jobs"]], last["next"]) == (ids[::-1], None)
    assert daemon.get("/v1/jobs", status="failed").expect(200).json()["jobs"] == []


@pytest.mark.parametrize("ending", ["", "/result"])
def test_an_unknown_job_is_not_found(daemon, ending):
    problem(daemon.get(f"/v1/jobs/{uuid.UUID(int=1)}{ending}"), 404)


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_jobs_meshes_and_results_survive_a_restart(start_daemon, end):
    daemon = start_daemon("--workers", 1)
    mesh = daemon.post("/v1/meshes", U).expect(201).json()
    result = daemon.fracture(U).expect(200)
    jobs = [daemon.post("/v1/jobs", U, count=2000, seed=seed, format="glb").json() for seed in range(3)]
    getattr(daemon, end)()

    daemon.start()
    assert [daemon.await_job(job)["status"] for job in jobs] == ["succeeded"] * 3
    again = daemon.post_json("/v1/fracture", {"mesh": mesh["sha256"]}).expect(200)
    assert (again.headers["X-Cache"], again.body) == ("hit", result.body)
