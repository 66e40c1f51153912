"""A commit's report, the list of branches, and accepting exactly some of a commit's regressions."""

from support.history import hash_of


def report(project, name, **query):
    return project.service.get(f"{project.path}/commits/{hash_of(name)[:9]}", **query)


def test_a_commit_and_its_branch_have_the_gate_s_verdicts(service, project):
    for benchmark, misses in ("x", 10_000), ("y", 30_000), ("gone", None):
        project.add("a", 10_000, benchmark=benchmark)
        if misses:
            project.add("b", misses, ["a"], benchmark=benchmark, branch="Topic")
    gate, page = project.gate("b").json, report(project, "b").expect(200).json
    assert [(row["benchmark"], row["verdict"], row["impact"]) for row in page["benchmarks"]] == [
        (row["benchmark"], row["verdict"], row["impact"]) for row in gate["benchmarks"]]
    assert page["gate"]["verdicts"] == {"regression": 1, "missing": 1, "pass": 1}
    assert service.get(f"{project.path}/branches", search="top").json["branches"] == [
        {"name": "Topic", "gate": page["gate"]}]
    assert service.get(f"{project.path}/branches", skip=1).json["count"] == 2
    report(project, "c").expect(404)

    asked = {"base": hash_of("a"), "expect": 9}
    assert report(project, "b", **asked).json["gate"]["verdict"] == "pending"
    link = project.gate("b", **asked).json["page"]
    assert link.endswith(f"&commit={hash_of('b')}&base={hash_of('a')}&expect=9")
    assert link in project.gate("b", format="markdown", **asked).text


def test_several_judgements_are_accepted_and_revoked_together_or_not_at_all(service, project):
    for benchmark, misses in ("x", 40_000), ("y", 30_000), ("z", 10_000):
        project.add("a", 10_000, benchmark=benchmark)
        project.add("b", misses, ["a"], benchmark=benchmark)
    x, y, z = (row["id"] for row in report(project, "b").json["benchmarks"])

    def accept(*ids):
        return service.post(f"{project.path}/acceptances", data={"judgements": ids, "reason": "r"})

    def revoke(*ids):
        return service.post(f"{project.path}/revocations", data={"acceptances": ids})

    assert "`z`" in accept(x, z).expect(409).json["detail"]
    accept(x, 10**9).expect(404)
    accept().expect(400)
    assert report(project, "b").json["gate"]["accepted"] == 0
    first, second = (each["id"] for each in accept(x, y, x).expect(201).json["acceptances"])
    revoke(first, 10**9).expect(404)
    assert project.verdict("b") == (200, "pass")
    revoke(first, second).expect(200)
    assert report(project, "b").json["gate"]["verdicts"] == {"regression": 2, "pass": 1}
