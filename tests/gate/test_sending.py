"""The client sends only the pieces that its project lacks."""

import os
from pathlib import Path

import pytest

from support.history import Repository
from support.pieces import MOST, cut, noise, sha256
from support.relay import relay_to

TRUE = Path("/bin/true").read_bytes()
TALK = 20_000  # bytes for all the requests and answers of one submission


@pytest.fixture
def origin(service, tmp_path):
    origin = Repository.create(tmp_path / "origin", service)
    origin.commit("m0")
    return origin


def submit(origin, relay, *arguments):
    """The job, and the bytes that passed."""
    job = origin.fetchline("run", "--no-wait", *arguments, FETCHLINE_URL=relay.url).stdout.strip()
    origin.service.post(f"/jobs/{job}/cancel")
    return origin.service.job(job), relay.take_count()


def deleting_before_submission(service, job, submissions):
    """For a relay. It deletes the job, and so its pieces, between a question and its submission."""
    def rewrite(data):
        if data.startswith(b"POST /jobs "):
            if not submissions:
                service.delete(f"/jobs/{job}").expect(204)
            submissions.append(data)
        return data
    return rewrite


def test_a_program_that_curl_sent_costs_only_its_changed_pieces(service, origin):
    first = (TRUE + noise(2 * MOST, 1) + bytes(3 * MOST) + b"9,20\n" * 99999 + noise(MOST, 2)
             + Path("/bin/bash").read_bytes())
    second = first[:MOST] + b"x" + first[MOST:]
    service.enqueue(binary=("first", first), project=origin.project)
    name = 'a "b";c'
    (origin.folder / name).write_bytes(second)
    with relay_to(service) as relay:
        job, count = submit(origin, relay, "--no-runtime", f"./{name}")
    assert 0 < count - sum(map(len, set(cut(second)) - set(cut(first)))) < TALK
    plain = service.curl(f'binary=@"{origin.folder}/a \\"b\\";c"', wait=0)
    assert job["upload"] == plain["upload"] and job["upload"]["sha256"] == sha256(second)


def test_unchanged_inputs_stdin_and_runtime_are_not_sent_again(service, origin):
    for name, data in ("app", TRUE), ("data", noise(4 * MOST, 3)), ("in", noise(MOST, 4) * 3):
        (origin.folder / name).write_bytes(data)
    run = ["--input", "data", "--stdin", "in", "./app"]
    with relay_to(service) as relay:
        first, count = submit(origin, relay, *run)
        assert count > 5 * MOST and first["stdin"]["sha256"] == sha256(noise(MOST, 4) * 3)
        os.utime(origin.folder / "data", (1, 1))
        same, count = submit(origin, relay, *run)
        assert count < TALK
        assert [same[file] for file in ("upload", "stdin", "runtime")] == [
            first[file] for file in ("upload", "stdin", "runtime")]
        (origin.folder / "app").write_bytes(TRUE + bytes(5000))
        grown, count = submit(origin, relay, *run)
        assert count < MOST and grown["upload"]["sha256"] != first["upload"]["sha256"]


def test_an_image_is_sent_once_and_an_empty_input_is_none(service, origin):
    (origin.folder / "image.tar").write_bytes(noise(MOST, 5))
    (origin.folder / "empty").touch()
    with relay_to(service) as relay:
        for most in MOST + TALK, TALK:
            job, count = submit(origin, relay, "--image", "image.tar", "--stdin", "empty")
            assert count < most
            assert (job["image"]["sha256"], job["stdin"]) == (sha256(noise(MOST, 5)), None)


@pytest.mark.parametrize("command", ["{} <(cat in) true", "cat in | {} /dev/stdin true",
                                     "{} /dev/stdin true <in"])
def test_a_pipe_arrives_whole_though_the_job_is_sent_twice(service, origin, command):
    (origin.folder / "in").write_bytes(noise(MOST, 7))
    earlier = service.enqueue(binary=("true", TRUE), project=origin.project)
    with relay_to(service, deleting_before_submission(service, earlier, sent := [])) as relay:
        result = origin.run("bash", "-c", command.format("fetchline run --no-wait --stdin"),
                            FETCHLINE_URL=relay.url)
    assert len(sent) == 2
    assert service.job(result.stdout.strip())["stdin"]["sha256"] == sha256(noise(MOST, 7))


@pytest.mark.parametrize("tool, fault", [("fold", "head -c 100"), ("dd", "echo")])
def test_a_tool_that_gets_the_pieces_wrong_costs_only_bytes(service, origin, tmp_path, tool, fault):
    (tmp_path / tool).write_text(f"#!/bin/sh\nexec {fault}\n")
    (tmp_path / tool).chmod(0o755)
    result = origin.run("sh", "-c", f'PATH={tmp_path}:$PATH fetchline run --no-wait /bin/true')
    assert "sent whole" in result.stderr
    assert service.job(result.stdout.strip())["upload"]["sha256"] == sha256(TRUE)


def test_pieces_that_go_after_the_question_are_sent_after_all(service, origin):
    (origin.folder / "app").write_bytes(TRUE + noise(MOST, 6))
    earlier = service.enqueue(binary=origin.folder / "app", project=origin.project)
    with relay_to(service, deleting_before_submission(service, earlier, sent := [])) as relay:
        job, _ = submit(origin, relay, "./app")
    assert len(sent) == 2 and job["upload"]["sha256"] == sha256(TRUE + noise(MOST, 6))


def test_a_server_without_the_route_gets_whole_archives_that_repeat(service, origin):
    (origin.folder / "data").write_text("text")
    with relay_to(service, lambda data: data.replace(b"POST /pieces/", b"POST /absent/")) as relay:
        first, _ = submit(origin, relay, "--input", "data", "true")
        os.utime(origin.folder / "data", (1, 1))
        second = origin.fetchline("run", "--input", "data", "true", FETCHLINE_URL=relay.url)
    assert service.job(second.stdout.strip())["upload"] == first["upload"]
    assert first["upload"]["name"] == "bundle.tar.gz"
