"""Files that are sent as lists of pieces, and who may name a piece without sending it."""

import subprocess
import uuid
from pathlib import Path

import pytest

from support.pieces import MOST, cut, lines, listed, noise, packed, sha256
from support.scripted_worker import ScriptedWorker
from support.service import until
from support.worker import JOB, OFFER, WANTED

TRUE = Path("/bin/true")
DATA = noise(1 << 20, 1)
PIECES = cut(DATA)


@pytest.fixture
def user(idle):
    """With a token for a new project."""
    return idle.using(idle.new_token("submit", uuid.uuid4().hex))


def missing(user, pieces, **fields):
    form = {"pieces": ("list", lines(pieces)), **fields}
    return user.post("/pieces/missing", form=form).expect(200).json["missing"]


def test_a_plain_upload_is_cut_by_the_stated_rule_and_a_shifted_copy_shares_its_pieces(idle, user):
    def stored(data):
        job = user.job(user.enqueue(binary=TRUE, stdin=("data", data)))
        assert job["stdin"] == {"sha256": sha256(data), "bytes": len(data)}
        return [piece for piece, in idle.sql(
            "SELECT sha256 FROM recipes WHERE upload = %s ORDER BY start", sha256(data))]

    data = noise(2 * MOST, 2) + bytes(2 * MOST + 5) + b"7,20\n" * 99999 + noise(MOST, 3)
    first, second = stored(data), stored(b"x" + data)
    assert first == [sha256(piece) for piece in cut(data)]
    assert len(first) == len(second) > 15 and first[1:] == second[1:]


def test_listed_files_reach_the_worker_whole_and_are_the_same_job_as_plain_ones(serve):
    service = serve()
    new, program = noise(5000, 4), TRUE.read_bytes()
    service.enqueue(binary=TRUE, stdin=("data", DATA))
    assert missing(service, [new, *PIECES, new, program]) == [sha256(new)]
    text = lines([new], [new]) + lines([*PIECES[::-1], new])
    data = b"".join([new, *PIECES[::-1], new])
    key = {"Idempotency-Key": "k"}
    job = service.post("/jobs", headers=key, form={
        "stdin": listed(text.upper().replace(b"\n", b" \r\n\r\n")), "pieces": packed(new),
        "binary": listed(lines([program]), "true")}).expect(202).json
    assert (job["upload"]["name"], job["upload"]["sha256"]) == ("true", sha256(program))
    plain = service.post("/jobs", headers=key, form={"binary": TRUE, "stdin": ("data", data)})
    assert plain.json["id"] == job["id"]
    service.post(f"/jobs/{job['id']}/rerun", form={"stdin": listed(lines(PIECES[:1]))}).expect(202)
    with ScriptedWorker(service) as worker:
        for expected in DATA, data, PIECES[0]:
            taken = worker.take()
            assert (taken["upload"], taken["stdin"]) == (program, expected)
            worker.succeed()


def test_another_projects_pieces_look_and_act_as_if_nobody_had_them(idle, user):
    secret = cut(noise(MOST, 5))
    own_job = user.enqueue(binary=TRUE)

    def answers():
        stdin = listed(lines(secret))
        replies = [user.submit(binary=TRUE, stdin=stdin),
                   user.submit(binary=TRUE, stdin=listed(f"{sha256(secret[0])} 1".encode())),
                   user.post(f"/jobs/{own_job}/rerun", form={"stdin": stdin}),
                   user.submit(binary=TRUE, stdin=listed(lines(secret, secret)), pieces=packed())]
        return missing(user, secret), [(reply.status, reply.body) for reply in replies]

    before = answers()
    assert before[0] == [sha256(piece) for piece in secret]
    assert [status for status, _ in before[1]] == [409, 409, 409, 400]
    idle.enqueue(binary=TRUE, stdin=("data", b"".join(secret)), project="other")
    assert missing(idle, secret, project="other") == []
    assert answers() == before
    form = {"pieces": ("list", lines(secret)), "project": "other"}
    user.post("/pieces/missing", form=form).expect(404)
    user.submit(binary=TRUE, stdin=listed(lines(secret)), project="other").expect(404)
    idle.request("PATCH", "/projects/other", data={"public": True}).expect(200)
    user.post("/pieces/missing", form=form).expect(403)
    idle.using(idle.new_token("read", "other")).post("/pieces/missing", form=form).expect(403)


def test_a_deleted_or_old_jobs_pieces_are_missing_though_another_project_keeps_them(idle, user):
    idle.enqueue(binary=TRUE, stdin=("data", DATA), project="keeper")
    deleted = user.enqueue(binary=TRUE, stdin=("data", DATA))
    assert missing(user, PIECES) == []
    idle.delete(f"/jobs/{deleted}").expect(204)
    assert len(missing(user, PIECES)) == len(PIECES)
    user.enqueue(binary=TRUE, stdin=("data", DATA))
    idle.sql("UPDATE jobs SET state = 'canceled', finished_at = now() WHERE state = 'queued';"
             " UPDATE charges SET used_at = now() - interval '31 days'"
             " WHERE project_id <> (SELECT id FROM projects WHERE name = 'keeper')")
    idle.restart()
    until(lambda: len(missing(user, PIECES)) == len(PIECES))
    assert missing(idle, PIECES, project="keeper") == []


def test_an_upload_that_was_cut_otherwise_is_cut_anew_when_it_is_sent_again(idle, user):
    data = noise(MOST, 7)
    for part in data[:1000], data[1000:100_000], data:
        user.enqueue(binary=TRUE, stdin=("data", part))
    idle.sql("DELETE FROM upload_pieces WHERE upload = %s;"
             " INSERT INTO upload_pieces (upload, start, piece) VALUES (%s, 0, %s), (%s, 1000, %s)",
             sha256(data), sha256(data), sha256(data[:1000]), sha256(data),
             sha256(data[1000:100_000]))
    assert len(missing(user, cut(data))) == len(cut(data))
    user.enqueue(binary=TRUE, stdin=("data", data))
    assert idle.sql("SELECT sha256 FROM recipes WHERE upload = %s ORDER BY start",
                    sha256(data)) == [(sha256(piece),) for piece in cut(data)]


ONE = lines([b"one"], [b"one"])


@pytest.mark.parametrize("text, sent, status, cause", [
    (ONE, packed(b"two"), 400, "another hash"),
    (ONE, packed(b"on"), 400, "ends or is damaged"),
    (ONE, None, 400, "ends or is damaged"),
    (ONE, ("p", packed(b"one")[1][:10] + b"\xff" * 20), 400, "ends or is damaged"),
    (ONE, packed(b"one", bytes(MOST)), 400, "holds more"),
    (ONE + ONE.replace(b" 3 sent", b" 4"), packed(b"one"), 400, "has 3 bytes, not 4"),
    (ONE + b"\nabc 3", packed(b"one"), 400, "line 3 of stdin"),
    (ONE.replace(b" 3", b" 0"), None, 400, "line 1"),
    (ONE.replace(b" 3", b" 4194305"), None, 400, "from 1 to 4194304"),
    (ONE.replace(b"sent", b"send"), None, 400, "line 1"),
    (ONE[:64], None, 400, "line 1"),
    (b"\0", None, 400, "not text"),
    (ONE * 65537, None, 413, "65536 pieces"),
    (ONE.replace(b" 3", b" 4194304") * 513, None, 413, "limit of 2.0"),
    (b"\n" * (6 * MOST + 1), None, 413, "6 MiB"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_wrong_list_or_wrong_bytes_are_refused(user, text, sent, status, cause):
    reply = user.submit(binary=TRUE, stdin=listed(text), pieces=sent).expect(status)
    assert cause in reply.json["detail"]
    assert user.get("/jobs", project=user.get("/whoami").json["project"]).json["jobs"] == []


def test_a_listed_binary_is_checked_as_a_plain_one_is(user):
    assert user.submit(binary=listed(ONE), pieces=packed(b"one")).json["code"] == "bad_binary"
    assert user.submit(binary=TRUE, pieces=packed(b"one")).json["code"] == "bad_pieces"
    assert "pieces=@list" in user.post("/pieces/missing").expect(400).json["detail"]


def test_a_worker_is_sent_only_what_its_own_projects_jobs_have_not_brought(serve):
    service = serve(workers=1)
    data = noise(20 * MOST, 6)  # more pieces than one offer holds
    changed = data[:5 * MOST] + b"x" + data[5 * MOST:]
    program = Path("/usr/bin/cksum")

    def sent(project, stdin):
        name = 'fetchline_transfer_bytes_total{way="sent"}'
        before = service.metrics()[name]
        job = service.run(binary=program, stdin=("data", stdin), project=project)
        assert service.get(f"/jobs/{job['id']}/log").body == subprocess.check_output(
            program, input=stdin)
        return service.metrics()[name] - before

    assert sent("a", data) == program.stat().st_size + len(data)
    assert sent("a", changed) == sum(map(len, set(cut(changed)) - set(cut(data)))) < MOST
    assert sent("b", data[:MOST]) == program.stat().st_size + MOST


def test_a_worker_whose_answer_fits_no_offer_is_dropped(serve):
    service = serve()
    service.enqueue(binary=TRUE)
    with ScriptedWorker(service, cache=True) as worker:
        assert [worker.receive()[0], worker.receive()[0]] == [JOB, OFFER]
        worker.send(WANTED, b"\0\0")
        assert worker.receive() is None
    with ScriptedWorker(service) as worker:
        assert worker.take()["upload"] == TRUE.read_bytes()
