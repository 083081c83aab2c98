import asyncio

from wellhead.crawl import messages
from wellhead.crawl.cluster.line import CallLine
from wellhead.crawl.messages import Finished, Report
from wellhead.store.outcomes import Kind, Outcome, Result

URL = "http://example.org/"


def report(size=0, reading=None):
    finished = Finished(Outcome(URL, Kind.PAGE, Result.READ, 0), bytes(size))
    return messages.encode(Report(0, [finished], reading=reading))


async def started(job):
    task = asyncio.create_task(job)
    for _ in range(3):
        await asyncio.sleep(0)
    return task


def waits_for_the_owner(*reports):
    """Sends each in turn. One that waits must go on once, and only once, the owner has it."""

    async def send_all():
        line, waits = CallLine(), []
        collecting = await started(line.collect())
        for each in reports:
            sending = await started(line.send(each))
            assert await collecting == [each]
            waits.append(not sending.done())
            collecting = await started(line.collect())
            assert sending.done()
        return waits

    return asyncio.run(send_all())


def test_a_suspect_page_is_read_only_once_the_owner_knows_and_cleared_likewise():
    waits = waits_for_the_owner(report(), report(reading=URL), report(), report())
    assert waits == [False, True, True, False]


def test_a_worker_waits_when_too_much_is_uncollected():
    assert waits_for_the_owner(report(1 << 20), report(9 << 20), report()) == [False, True, False]
