import pytest

from tests.support.operating import records, wellhead
from wellhead import Collection
from wellhead.errors import InputError


def test_readdb(crawled, sites):
    first, second = sites

    def readdb(*options):
        return records("readdb", crawled, *options)

    (statistics,) = readdb()
    assert statistics["indexed"] == 16
    assert (statistics["hosts"], statistics["copies"], statistics["pages"]) == (2, 2, 18)

    (page,) = readdb("--url", first.url("/1").removeprefix("http://"))
    assert (page["state"], page["title"]) == ("done", "Chapter 1 of 127.0.0.1")
    copies = {record["url"] for record in readdb("--digest", page["digest"])}
    assert copies == {first.url("/1"), first.url("/print/1")}

    assert readdb("--inlinks", first.url("/old")) == [{"url": first.url(), "anchor": "see"}]
    leaving = [link["url"] for link in readdb("--outlinks", second.url())]
    assert leaving == [second.url(p) for p in ("/0", "/print/1", "/old", "/hidden", "/private")]

    scores = sorted((page["pagerank"] for page in records("export", crawled)), reverse=True)
    assert [record["score"] for record in readdb("--top", 3)] == pytest.approx(scores[:3], 1e-3)
    assert {r["url"] for r in readdb("--state", "error")} == {s.url("/6") for s in sites}
    assert {r["reason"] for r in readdb("--dump")} >= {"indexed", "robots.txt", "redirect"}


def test_a_queue_is_narrowed_by_reason_and_host(crawled, sites):
    def queue(**narrowing):
        return {record.url for record in Collection(crawled).readdb().queue("done", **narrowing)}

    assert queue(reason="redirect") == {site.url("/old") for site in sites}
    assert queue(reason="redirect", host=sites[1].host) == {sites[1].url("/old")}
    assert len(queue(n=15) | queue(offset=15)) == 18


def test_readseg(crawled, sites):
    url = sites[0].url("/3")
    (stored,) = records("readdb", crawled, "--url", url)
    readseg = ("readseg", crawled, crawled / "segments" / stored["segment"])
    listed = records(*readseg)
    assert [record["serial"] for record in listed] == list(range(len(listed)))
    assert (listed[stored["serial"]]["url"], listed[stored["serial"]]["status"]) == (url, 200)
    for name in (url, stored["serial"]):
        assert wellhead(*readseg, "--raw", name).stdout == sites[0].pages["/3"]
        assert records(*readseg, "--text", name)[0]["title"] == "Chapter 3 of 127.0.0.1"
    assert url in wellhead(*readseg, "--fetchlist").stdout.split()
    with pytest.raises(InputError, match="no such content"):
        wellhead(*readseg, "--raw", sites[0].url("/6"))


@pytest.mark.parametrize(
    ("option", "value", "complaint"),
    [
        ("--url", "http://127.0.0.1:1/", "is not in the web DB"),
        ("--inlinks", "no such id", "is not in the web DB"),
        ("--digest", "0123456789abcdef00", "16 hexadecimal digits"),
    ],
)
def test_readdb_names_what_it_cannot_find(crawled, option, value, complaint):
    with pytest.raises(InputError, match=complaint):
        wellhead("readdb", crawled, option, value)
