import random
from contextlib import closing

import pytest

from wellhead.store.outcomes import Kind, Outcome, Result
from wellhead.store.segment import JOURNAL, PARTS, SegmentWriter
from wellhead.store.segments import Segments


def append(writer, number):
    outcome = Outcome(f"http://a.test/{number}", Kind.PAGE, Result.READ, number)
    writer.append(outcome, b"raw %d" % number, b"parsed %d" % number)


def contents(segments, segment):
    return [(p.serial, segments.raw(p), segments.parsed(p)) for _, p in segment.records()]


@pytest.mark.parametrize("seed", range(25))
def test_a_write_torn_anywhere_keeps_every_whole_batch(tmp_path, seed):
    chance = random.Random(seed)
    segments = Segments(tmp_path)
    segment = segments.create()
    with closing(SegmentWriter(segment)) as writer:
        ends = []
        for number in range(12):
            append(writer, number)
            if number % 3 == 2:
                ends.append(writer.commit())
    cut = chance.randrange(ends[-1])
    journal = segment.folder / JOURNAL
    journal.write_bytes(journal.read_bytes()[:cut] + chance.randbytes(chance.randrange(9)))
    kept = 3 * sum(end <= cut for end in ends)
    with closing(SegmentWriter(segment)) as writer:
        append(writer, kept)
        writer.commit()
    expected = [(n, b"raw %d" % n, b"parsed %d" % n) for n in range(kept + 1)]
    assert contents(segments, segment) == expected


def test_damage_in_the_middle_costs_only_its_own_batch(tmp_path):
    segments = Segments(tmp_path)
    segment = segments.create()
    with closing(SegmentWriter(segment)) as writer:
        ends = [append(writer, number) or writer.commit() for number in range(3)]
    content = bytearray((segment.folder / JOURNAL).read_bytes())
    content[ends[1] - 1] ^= 1
    (segment.folder / JOURNAL).write_bytes(content)
    sizes = list(map(segment.size, PARTS))
    assert segment.cut_torn_end() == 3
    assert [serial for serial, _, _ in contents(segments, segment)] == [0, 2]
    assert list(map(segment.size, PARTS)) == sizes


def test_segments_made_in_one_second_keep_their_order(tmp_path):
    segments = Segments(tmp_path)
    names = [segments.create().name for _ in range(5)]
    assert [segment.name for segment in segments] == names and len(set(names)) == 5
