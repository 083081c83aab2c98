import re

import pytest

from wellhead.records import Hit


def test_a_search_has_hits_with_marked_snippets_and_no_text(site):
    answer = site.get("/api/search", q="石油", n=2)
    assert answer.headers["content-type"] == "application/json"
    assert answer.json["total"] == 3
    assert [hit["title"] for hit in answer.json["hits"]] == ["石油", "石油"]
    assert all("<mark>石油</mark>" in hit["snippet"] for hit in answer.json["hits"])
    assert set(answer.json["hits"][0]) == set(Hit.__struct_fields__)


def test_pages_of_results_cover_every_hit_once(site):
    found = [site.get("/api/search", q="pump", page=page).json["hits"] for page in (1, 2, 3, 4)]
    assert [len(hits) for hits in found] == [10, 10, 3, 0]
    assert len({hit["id"] for hits in found for hit in hits}) == 23


def test_facets_are_counted_on_request(site):
    facets = site.get("/api/search", q="石油", facets="true").json["facets"]
    assert facets["site"] == {"a.example": 2, "b.example": 1}


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"q": "油" * 1001}, "1000 characters"),
        ({"q": "a", "n": "ten"}, "n must"),
        ({"q": "a", "n": 10**9}, "n "),
        ({"q": "a", "n": -1}, "n "),
        ({"q": "a", "page": 0}, "page"),
        ({"q": "a", "page": 10**30}, "page"),
        ({"q": "a", "sort": "size"}, "sort"),
        ({"q": "a", "facets": "maybe"}, "facets"),
    ],
)
def test_a_request_past_the_limits_gets_a_clear_400(site, parameters, named):
    answer = site.get("/api/search", **parameters)
    assert answer.status == 400
    assert named in answer.json["error"]


@pytest.mark.parametrize("path", ["/", "/entry", "/api/search", "/api/suggest", "/api/entry"])
@pytest.mark.parametrize(
    "query", ["", "q", "q=", "q=%", "q=%D6%D0%CE%C4", "q=%00", "q=%22(:", "&&="]
)
def test_no_query_string_is_an_error(site, path, query):
    assert site.send("GET", f"{path}?{query}").status in (200, 303, 404)


def test_suggestions_come_in_both_forms(site):
    assert "石油" in site.get("/api/suggest", q="shiy").json["suggestions"]
    assert site.get("/api/suggest", q="钻", format="opensearch").json == ["钻", ["钻井"]]


def test_an_entry_comes_with_its_other_sources(site):
    found = site.get("/api/entry", q="石油", id="https://a.example/oil").json
    assert found["entry"]["text"].startswith("石油是一种液体矿物")
    assert [hit["id"] for hit in found["other_sources"]] == ["https://b.example/oil"]
    assert site.get("/api/entry", q="无此词条").status == 404


def test_a_page_is_found_by_its_id(site):
    assert site.get("/api/page", id="https://a.example/rice").json["title"] == "水稻"
    assert site.get("/api/page", id="nothing").status == 404


def test_only_get_and_head_are_allowed(site):
    assert site.send("HEAD", "/api/search?q=pump").status == 200
    refused = site.post("/api/search", {"q": "pump"})
    assert (refused.status, refused.headers["allow"]) == (405, "GET, HEAD")


def test_metrics_sum_over_the_processes_and_show_no_query(site):
    def searches():
        text = site.get("/metrics").text
        assert "confidential" not in text
        return int(re.search(r'requests_total{handler="search",status="2xx"} (\d+)', text)[1])

    before = searches()
    for _ in range(40):
        site.get("/api/search", q="confidential")
    site.get("/confidential")
    assert searches() == before + 40
    assert "wellhead_server_processes 2" in site.get("/metrics").text


def test_a_copy_of_the_index_has_no_console(site):
    assert site.get("/healthz").status == 200
    assert site.get("/admin").status == 404
