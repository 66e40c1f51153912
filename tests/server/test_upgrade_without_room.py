"""Uploads of an earlier release on a full service. It is a long form, run by --long-faults."""

from support.service import until
from support.storage import MIB, add, as_old_chunks, noise, read_back, stored_bytes, table_bytes


def test_their_table_shrinks_where_there_is_no_room_for_a_copy(serve):
    service = serve()
    data = [noise(seed, 17) for seed in range(3)]
    jobs = [add(service, each) for each in data]
    service.stop()
    for job, each in zip(jobs, data):
        as_old_chunks(service, job, each)
    service.sql("DELETE FROM jobs WHERE id = %s", jobs[0])
    tight = serve("--max-database", "16M", database=service.database)
    until(lambda: table_bytes(tight, "upload_chunks") < 39 * MIB)
    assert stored_bytes(tight, "earlier_release") > 34 * MIB
    assert [read_back(tight, job) for job in jobs[1:]] == data[1:]
