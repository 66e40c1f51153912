"""What earlier releases stored still opens. The files in stored/ are never edited: add others."""

import hashlib
import json
import subprocess
from pathlib import Path

import pytest

from support.hpcrun import read_hpcrun
from support.tree import ROOT

STORED = Path(__file__).parent / "stored"
RELEASED = {
    "0001_jobs.sql": "c65b23f5bd46458983ea688720a5d904ec1c9da7516c1670420915aa0a960d61",
    "0002_gate.sql": "f15ee6827e452cc05bc2ce324da1c99811b33a5b6e6c50e55075b072dcd4fcd0",
    "0003_sessions.sql": "50fb002e2720420aa8fccd9665cd625ae2302008ee60a94a9c16d35e8c8edfef",
    "0004_measurements.sql": "499b4628908854e59f5fa1c9e641b99cd9061cbac4c76b819d9d9da1ed1e94ce",
    "0005_judgements.sql": "1d9dc7ffb9b8f8eadda0a7a5cf035e5e30a8f873cfa9484562e3e3f34659722d",
    "0006_default_rule.sql": "25e63dad6e3b78cf6eb6a190c284838bf6a2abce1da28d5c1233b8d9090f1b0f",
    "0007_ci_builds.sql": "572f029972a5729ffc10983e94f78cfb90684299a20f224783e67be821af7886",
    "0008_legs.sql": "46064c9eee6078858d72b9a8e225a6ec28d63710e74dcd59f309c4115f249f08",
    "0009_suites.sql": "c5b7103818ddd85d9f30ad9835d36181dc73b5145d8d3c7a6e0a443696916f66",
    "0010_load.sql": "bde1cb0deaa297ea0b0b0e13a08449f53b4d1935de761d2219205ae0de724f67",
    "0011_instruction_sets.sql": "58cfd39042154019ae58f16284ad72b226b7f26e646726dbc0ad69ba73608a9e",
    "0012_roots.sql": "7605d45cc477a7cdf631c8a780abdf8e44f3850558e0a8b528379edeae4f8190",
    "0013_repository.sql": "ff81f3301655c3e2478f2fcc12eb928184eec90048421fd95231714d0364979c",
    "0014_rule_reach.sql": "686c8e6f0fb35729d87c4aeadd97ea60d6036cb2dfa8769e33ee1033ecc25542",
    "0015_caveats.sql": "3cdbc027d90466a57b6ab4c0aa0d172a765009af9adf17956dea014bdbc4ff9b",
    "0016_pieces.sql": "a6eb7b02375b4a437dcc6b76daa075f1fed36a71a4305711d724e97df21f6783",
    "0017_retention.sql": "916a9ab31ffa299192f6146f76cafa2e0f8d8c040ec3e7822230e4b774703a56",
    "0018_deltas.sql": "a776efb7147fca8032a36e459b38e61b51b6864449c8619378efe45c8becf581",
}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def test_no_released_migration_is_edited():
    """A database that has run one never runs it again, so a change needs a new file."""
    assert {name: sha256((ROOT / "sql" / name).read_bytes()) for name in RELEASED} == RELEASED


@pytest.fixture
def open_stored(serve, new_database):
    """Serves the dump of a schema version, and gives a client with the token that is in it."""
    def start(version, workers=0):
        database = new_database()
        subprocess.run(["psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction",
                        "--file", STORED / f"version_{version}.sql", database], check=True)
        service = serve(database=database, workers=workers)
        assert service.sql("SELECT max(version) FROM schema_versions") == [
            (len(list((ROOT / "sql").glob("*.sql"))),)]
        assert service.sql("SELECT 1 FROM pg_stats WHERE tablename = 'measurements'")
        return service.using(f"fl_stored_at_version_{version}")
    return start


def test_a_database_stored_at_schema_version_1_opens(open_stored):
    client = open_stored(1)
    assert client.job(2)["stats"]["l1i.misses"] == client.profile(2)["stats"]["l1i.misses"] == 5000
    assert client.get("/jobs/2/log").text == "done\n"
    points = client.get("/projects/old/trend", benchmark="app").expect(200).json["points"]
    assert [(point["commit"], point["value"]) for point in points] == [
        ("aaaaaaaa", 1000), ("bbbbbbbb", 5000)]
    [judged] = client.get("/projects/old/gate", commit="bbbbbbbb").json["benchmarks"]
    assert judged["stats"]["l1i.misses"]["change"] == 4000
    assert "identical" in judged["detail"]  # both jobs of this dump have one upload


def without_new_members(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_new_members(now[name], then[name]) for name in now if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_members, now, then))
    return now


def test_a_database_of_the_first_release_is_read_whole(open_stored):
    client = open_stored(3, workers=1)
    for path, then in json.loads((STORED / "version_3.json").read_text()).items():
        assert without_new_members(client.get(path).expect(200).json, then) == then, path

    assert client.get("/jobs/2/log").text == "done\n"
    assert sha256(client.get("/jobs/2/profile").body) == (
        "43223c2eaa57c66eeb28f6eb59983f5a54e1631679ac9bb9c5bc975d5ea01864")
    for name in "text", "callgrind", "folded", "cctlib":
        assert "hot" in client.get("/jobs/2/profile", format=name).expect(200).text
    totals = read_hpcrun(client.get("/jobs/2/profile", format="hpcrun").body).totals
    assert totals and totals.items() <= client.profile(2)["stats"].items()
    assert client.get("/jobs/2/layout", format="lld").text == "hot\n"
    (_, results), _ = client.events(2)
    assert results["reuse"] == client.profile(2)["reuse"]

    comparison = client.get("/compare", base=1, head=2).expect(200).json
    assert (comparison["cause"], comparison["suspects"][0]["name"]) == ("code", "hot")
    [judged] = client.get("/projects/shop/gate", commit="bbbbbbb").expect(200).json["benchmarks"]
    assert [check["outcome"] for check in judged["checks"]] == ["accepted"] * 2
    client.delete("/projects/shop/acceptances/1").expect(200)
    client.get("/projects/shop/gate", commit="bbbbbbb").expect(409)

    sizes = {job["upload"]["sha256"]: job["upload"]["bytes"] for job in map(client.job, (1, 2))}
    assert client.get("/projects/shop/storage").json["used_bytes"] >= sum(sizes.values()) > 0
    again = client.post("/jobs/2/rerun", wait=120).expect(200).json
    assert (again["id"], again["kind"], again["stats"]["instructions"]) == (3, "tracked", 20050)


def test_a_history_of_the_first_release_is_judged_as_it_was(open_stored):
    """The files hold what that release answered. Its reruns of baselines are found, and used.
    Only its default rule, which gave the last two checks, is another now."""
    then = json.loads((STORED / "version_3_history.json").read_text())
    del then["replies"]["/projects/shop/rules"]["default"]
    client = open_stored("3_history")
    for path, reply in then["replies"].items():
        assert without_new_members(client.get(path).expect(200).json, reply) == reply, path
    for job, checksum in then["profiles"].items():
        assert sha256(client.get(f"/jobs/{job}/profile").body) == checksum

    for letter, judgement in then["judgements"].items():
        [judged] = client.get("/projects/shop/gate", commit=letter * 40).json["benchmarks"]
        del judged["checks"][-2:], judgement["checks"][-2:]
        assert without_new_members(judged, judgement) == judgement, letter
    assert len(client.get("/jobs").json["jobs"]) == len(then["replies"]["/jobs"]["jobs"])

    for record in client.get("/projects/shop/acceptances").json["acceptances"]:
        judged = client.get(f"/projects/shop/judgements/{record['judgement']}").expect(200).json
        assert (judged["job"], judged["verdict"]) == (record["job"], "pass")


def test_a_database_from_before_suites_answers_as_it_did(open_stored):
    then = json.loads((STORED / "version_8.json").read_text())
    # The advice on a rise in instructions is in other words now.
    explained = then["replies"][f"/projects/shop/gate?commit={'b' * 40}"]["benchmarks"][1]
    del explained["explanation"]["advice"], explained["explanation"]["suspects"][0]["description"]
    # The profile kept no call paths of this pair, and that release showed others in their place.
    explained = then["replies"][f"/projects/shop/gate?commit={'c' * 40}"]["benchmarks"][0]
    explained["explanation"]["pairs"][2].update(incoming_path=[], evicted_path=[])
    client = open_stored(8, workers=1)
    for path, reply in then["replies"].items():
        assert without_new_members(client.get(path).json, reply) == reply, path
    for job, checksum in then["profiles"].items():
        assert sha256(client.get(f"/jobs/{job}/profile").body) == checksum

    again = client.post("/jobs/1/rerun", wait=120).expect(200).json
    assert again["stats"]["instructions"] == client.job(1)["stats"]["instructions"]
    client.delete("/projects/shop/acceptances/1").expect(200)
    gate = client.get("/projects/shop/gate", commit="b" * 40, wait=120).json
    assert gate["verdict"] == "regression"
