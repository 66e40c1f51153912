"""A project's quota counts its own uploads, whatever other projects have sent."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.service import until
from support.storage import MIB, PROGRAM, add, noise, send

PROGRAM_BYTES = PROGRAM.stat().st_size


def used(client, project):
    return client.get(f"/projects/{project}/storage").expect(200).json["used_bytes"]


def set_quota(client, project, quota):
    return client.request("PATCH", f"/projects/{project}", data={"quota": quota})


def test_a_new_file_past_the_quota_is_refused_until_a_job_is_deleted(idle):
    idle.post("/projects", data={"name": "small", "quota": "2M"}).expect(201)
    first = add(idle, noise(1, 1), "small")
    assert idle.get("/projects/small/storage").json == {
        "used_bytes": MIB + PROGRAM_BYTES, "left_bytes": MIB - PROGRAM_BYTES}
    add(idle, noise(2, 1), "other")
    refusal = send(idle, noise(2, 1), "small").expect(507).json
    assert refusal["code"] == "quota_exceeded" and "quota of 2.0" in refusal["detail"]
    idle.post(f"/jobs/{first}/rerun", form={"stdin": ("in", noise(2, 1))}).expect(507)

    set_quota(idle, "small", "1M").expect(200)
    again = add(idle, noise(1, 1), "small")
    set_quota(idle, "small", "2M").expect(200)
    add(idle, noise(1, 1), "other")
    for job, left in (first, MIB + PROGRAM_BYTES), (again, 0):
        idle.delete(f"/jobs/{job}").expect(204)
        assert used(idle, "small") == left
    add(idle, noise(2, 1), "small")
    assert used(idle, "small") == MIB + PROGRAM_BYTES


def test_submissions_at_once_do_not_pass_it_together(idle):
    idle.post("/projects", data={"name": "race", "quota": 3 * MIB}).expect(201)
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda seed: send(idle, noise(seed, 1), "race").status, range(6))
    assert sorted(replies) == [202] * 2 + [507] * 4


def test_only_a_token_for_all_projects_changes_it(idle):
    admin = idle.using(idle.new_token("admin", "team"))
    set_quota(admin, "team", "5G").expect(403)
    assert set_quota(idle, "team", " 1.5 gib ").json["quota"] == 3 << 29
    for quota in "2G", "none", "":
        set_quota(admin, "team", quota).expect(403)
    settings = admin.get("/projects/team").json
    del settings["name"]
    assert admin.request("PATCH", "/projects/team", data=settings).json["quota"] == 3 << 29
    assert "quota" not in set_quota(idle, "team", "None").expect(200).json
    assert admin.get("/projects/team/storage").json == {"used_bytes": 0, "left_bytes": None}


@pytest.mark.parametrize("quota", [0, "50", "-1G", "much", "2000T"])
def test_a_quota_that_is_no_size_is_refused(idle, quota):
    reply = idle.post("/projects", data={"name": "never", "quota": quota}).expect(400)
    assert "quota must be a size from 1.0" in reply.json["detail"]


def test_a_charge_expires_though_another_project_keeps_the_file(serve):
    service = serve()
    for project in "old", "new":
        add(service, noise(1, 1), project)
    send(service, noise(2, 0.5), "old").expect(202)  # it has not ended, so it is kept
    service.sql("UPDATE charges SET used_at = now() - interval '31 days'"
                " WHERE project_id = (SELECT id FROM projects WHERE name = 'old')")
    service.restart()
    until(lambda: used(service, "old") == MIB // 2 + PROGRAM_BYTES)
    assert used(service, "new") == MIB + PROGRAM_BYTES
