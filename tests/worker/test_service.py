"""Real programs, through the whole service."""

from pathlib import Path

import pytest

from support.service import Service
from support.workloads import cc1_path

# Each has hash tables that are seeded at random, or keyed by address.
PROGRAMS = {
    "python3": (Path("/usr/bin/python3"), "-S -", b"import os; print({'a', 'b'}, os.urandom(8))"),
    "cc1": (cc1_path(), "-quiet -O1 - -o -", b"int triple(int x) { return 3 * x; }"),
}


@pytest.fixture(scope="module")
def service():
    with Service(workers=2) as running:
        yield running


def outcome(service, job_id):
    job = service.wait(job_id)
    assert job["state"] == "succeeded", job["error"]
    profile = service.profile(job_id)
    del profile["usage"]
    return profile, service.get(f"/jobs/{job_id}/log").text


@pytest.mark.parametrize("name", PROGRAMS)
def test_one_profile_under_any_file_name(service, name):
    path, args, text = PROGRAMS[name]
    jobs = [service.enqueue(binary=(file_name, path.read_bytes()), args=args, stdin=("input", text),
                            benchmark=name) for file_name in ("a", "b" * 200)]
    first, second = (outcome(service, job) for job in jobs)
    assert first[0]["stats"]["instructions"] > 1_000_000 and first[1]
    assert first == second


def test_repeat_is_stored_with_the_profile(service):
    job = service.run(binary=Path("/usr/bin/true"), repeat=3)
    repeat = service.profile(job["id"])["repeat"]
    count = job["stats"]["instructions"]
    assert (repeat["runs"], repeat["unstable"]) == (3, False)
    assert repeat["spread"]["instructions"] == {"min": count, "max": count}


def test_garbage_on_the_ring_fails_that_job_alone(service, guest):
    job = service.submit(wait=120, binary=guest("scribble")).expect(200).json
    assert job["error"]["code"] == "bad_stream", job
    assert service.run(binary=guest("act"), args="count 10")
