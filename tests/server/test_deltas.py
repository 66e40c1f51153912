"""A piece that is much like the build before's is stored as a delta, and outlives that build."""

import random
from pathlib import Path

from support.pieces import MOST, cut, lines, listed, noise, sha256
from support.scripted_worker import ScriptedWorker
from support.service import until

TRUE = Path("/bin/true")
FIRST = noise(2 * MOST, 1)


def relinked(data, seed):
    """With a few bytes put in, and one changed in every 4 KiB, so that every piece is new."""
    changed, choose = bytearray(noise(100, seed) + data), random.Random(seed)
    for start in range(0, len(changed) - 4096, 4096):
        changed[start + choose.randrange(4096)] ^= 1
    return bytes(changed)


def stored(service):
    return service.sql("SELECT coalesce(sum(stored_bytes), 0) FROM pieces")[0][0]


def add(service, data, **fields):
    """The job, and the bytes that it added to the store."""
    before = stored(service)
    return service.enqueue(binary=TRUE, stdin=("data", data), **fields), stored(service) - before


def test_builds_cost_their_changes_and_come_back_whole_when_the_first_is_gone(serve):
    service = serve()
    builds = [FIRST]
    first, _ = add(service, FIRST)
    add(service, noise(MOST, 2), benchmark="between")
    for seed in range(3, 7):
        builds.append(relinked(builds[-1], seed))
        assert not set(cut(builds[-1])) & set(cut(builds[-2]))
        assert add(service, builds[-1])[1] < len(FIRST) // 20
    service.enqueue(binary=TRUE, stdin=listed(lines(cut(builds[2]))))
    service.delete(f"/jobs/{first}").expect(204)
    service.delete(f"/jobs/{first + 1}").expect(204)
    until(lambda: stored(service) < len(FIRST) + MOST // 2)
    with ScriptedWorker(service) as worker:
        for expected in *builds[1:], builds[2]:
            assert worker.take()["stdin"] == expected
            worker.succeed()
    service.delete("/projects/default").expect(204)
    until(lambda: stored(service) == 0)


def test_no_base_is_another_projects_and_unlike_bytes_get_none(serve):
    service = serve()
    add(service, FIRST, project="a")
    assert add(service, relinked(FIRST, 1), project="b")[1] > len(FIRST)
    add(service, noise(MOST, 2), project="a")
    assert service.sql("SELECT plain FROM upload_pieces WHERE plain IS NOT NULL") == []


def test_a_delta_whose_base_is_lost_is_asked_for_and_stored_again(serve):
    service = serve()
    second = relinked(FIRST, 1)
    add(service, FIRST)
    add(service, second)
    service.sql("UPDATE pieces SET segment = NULL WHERE sha256 = ANY (%s)",
                [sha256(piece) for piece in cut(FIRST)])
    service.sql("UPDATE jobs SET state = 'canceled', finished_at = now()")
    asked = service.post("/pieces/missing", form={"pieces": ("list", lines(cut(second)))})
    assert asked.json["missing"] == [sha256(piece) for piece in cut(second)]
    add(service, second)
    with ScriptedWorker(service) as worker:
        assert worker.take()["stdin"] == second
