"""The Baidu Baike example rule and a learned template, on 230 real entries.

Data: chinese-pages/, saved in 2019 by marridG/2019-EE208. The truth shares no path and no parser
with the rule: the title is the page's <title>, the abstract its meta description, the date what
follows "最近更新" (else its dateUpdate tag), and the content what the site's own `label-module`
attributes mark, read by Python's html.parser.
"""

import argparse
import csv
import re
import tomllib
from html.parser import HTMLParser
from pathlib import Path
from statistics import mean

import msgspec

from benchmarks.support.overlap import rouge_l, share_kept, tokens
from benchmarks.support.table import print_table, print_targets
from wellhead.extract import Extracted, Rule, extract_page
from wellhead.extract.template import learn_template
from wellhead.settings.site import SiteSettings

EXAMPLE = Path(__file__).parent.parent / "examples/baidu-baike/wellhead.toml"
RIGHT = 0.9


class Truth(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.meta: dict[str, str] = {}
        self.text = ""
        self.summary = ""
        self._open: list[str] = []
        self.feed(html)
        self.title = re.search(r"<title>(.*?)_百度百科", html, re.S)[1]
        shown = re.search(r"最近更新.{0,1500}?(\d{4}-\d\d-\d\d)", html, re.S)
        self.date = shown[1] if shown else self.meta.get("dateUpdate", "")[:10]

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "meta":
            self.meta[given.get("name") or given.get("itemprop")] = given.get("content")
        elif tag in ("div", "sup", "script", "style"):
            # The site wraps a picture and its caption in a div of no module.
            self._open.append(given.get("label-module", "") if tag == "div" else "")

    def handle_endtag(self, tag):
        if tag in ("div", "sup", "script", "style") and self._open:
            self._open.pop()
            self.text += " " if tag == "div" else ""

    def handle_data(self, data):
        if self._open[-1:] == ["para"]:
            self.text += data
            self.summary += data if "lemmaSummary" in self._open else ""


def judge(page: Extracted, truth: Truth) -> dict[str, bool]:
    """Whether the rule got each field that the page has."""
    verdicts = {"title": bool(re.fullmatch(rf"{re.escape(page.title)}(（.*）)?", truth.title))}
    if tokens(truth.summary):
        # The site cuts its description short, perhaps in the middle of a word.
        opening = " ".join(tokens(truth.meta["description"])[:-1])
        verdicts["abstract"] = share_kept(page.abstract, opening) >= RIGHT
        verdicts["abstract"] &= rouge_l(page.abstract, truth.summary) >= RIGHT
    if tokens(truth.text):
        verdicts["text"] = rouge_l(page.text, truth.text) >= RIGHT
    if truth.date:
        verdicts["modified"] = page.modified == truth.date
    return {name: right and name not in page.unmatched for name, right in verdicts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds chinese-pages/")
    folder = parser.parse_args().data / "chinese-pages"
    with (folder / "pages.tsv").open(encoding="utf-8") as listing:
        rows = csv.DictReader(listing, delimiter="\t", quoting=csv.QUOTE_NONE)
        pages = [
            (row["url"], "text/html", (folder / row["file"]).read_bytes())
            for row in rows
            if row["file"].startswith("baike/")
        ]

    def read(site: SiteSettings) -> list[Extracted]:
        rule = Rule(site)
        return [extract_page(body, kind, url, rule=rule) for url, kind, body in pages]

    example = tomllib.loads(EXAMPLE.read_text(encoding="utf-8"))["site"][0]
    by_example = read(msgspec.convert(example, SiteSettings))
    verdicts = [
        judge(page, Truth(body.decode()))
        for page, (*_, body) in zip(by_example, pages, strict=True)
    ]
    results = []
    for name in ("title", "abstract", "text", "modified"):
        right = [verdict[name] for verdict in verdicts if name in verdict]
        figure = f"{sum(right)} of {len(right)}"
        results.append((f"Example rule: {name} right", figure, "98%", mean(right) >= 0.98))

    fields, remove = learn_template(pages[::2])
    settings = {"name": "learned", "match": "*", "fields": fields, "remove": remove}
    learned = msgspec.convert(settings, SiteSettings)
    pairs = list(zip(read(learned), by_example, strict=True))[1::2]
    f1 = mean(rouge_l(ours.text, example.text) for ours, example in pairs)
    results.append(("Learned template: content F1 on unseen entries", f1, ".90", f1 >= 0.9))
    print_targets(results)
    paths = fields | {"remove": remove}
    print_table(["Learned", "Paths"], [(name, ", ".join(found)) for name, found in paths.items()])


if __name__ == "__main__":
    main()
