"""Main-text quality and CPU time beside trafilatura, and how much of real manuals is kept.

Data: extract/, from opendatalab/magic-html, and the test web's manuals. The metric for articles
and forums is ROUGE-L F1 over words (each Chinese character is one), averaged over pages.
"""

import argparse
import json
import random
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

import turbohtml

from benchmarks import testweb
from benchmarks.support.overlap import rouge_l, share_kept
from benchmarks.support.table import print_machine, print_table, print_targets
from wellhead.extract import extract_page

# Each manual's own content container, and the menus that it keeps inside it.
CONTAINERS = {
    "handbook": ("body", "#banner, #title, .docnav"),
    "office-zh": ("#DisplayArea", ""),
    "office-tw": ("#DisplayArea", ""),
    "reference-zh": ("body", ".navheader, .navfooter"),
    "apache": ("#page-content", ".toplang"),
    "cppreference": ("#mw-content-text", ".t-navbar"),
    "postgres": ("body", ".navheader, .navfooter"),
    "python": ("[role=main]", ""),
    "sqlite": ("body", ".nosearch:has(.mainmenu)"),
}
BLOCKS = "p, div, li, dt, dd, td, th, pre, br, caption, center, h1, h2, h3, h4, h5, h6, blockquote"

Reader = Callable[[str, bytes], str]


def ours(url: str, body: bytes) -> str:
    return extract_page(body, "text/html; charset=utf-8", url).text


def theirs(url: str, body: bytes, *, metadata: bool = False) -> str:
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    html = body.decode(errors="replace")
    if not metadata:
        return trafilatura.extract(html, url, include_comments=False) or ""
    found = trafilatura.bare_extraction(html, url, include_comments=False, with_metadata=True)
    return (found and found.text) or ""


TOOLS: dict[str, Reader] = {
    "Wellhead": ours,
    "trafilatura": theirs,
    "trafilatura with title and date": partial(theirs, metadata=True),
}


def timed(read: Reader, pages: list[tuple[str, bytes]]) -> tuple[list[str], float]:
    """The texts, and CPU milliseconds a page."""
    read(*pages[0])
    start = time.process_time()
    texts = [read(url, body) for url, body in pages]
    return texts, 1000 * (time.process_time() - start) / len(pages)


def labelled(folder: Path, read: Reader) -> tuple[float, float, float]:
    """F1, the share of the true text that was kept, and CPU milliseconds a page."""
    truth = json.loads((folder / "ground-truth.json").read_bytes())
    pages = [(t["url"], (folder / f"html/{name}.html").read_bytes()) for name, t in truth.items()]
    texts, cost = timed(read, pages)
    wanted = [t["content"] for t in truth.values()]
    return (
        mean(map(rouge_l, texts, wanted, strict=True)),
        mean(map(share_kept, texts, wanted, strict=True)),
        cost,
    )


def content_of(body: bytes, container: str, menus: str) -> str | None:
    """The words in a manual's container, read without Wellhead's renderer."""
    content = turbohtml.parse(body).select_one(container)
    if content is None:
        return None
    content.remove(", ".join(filter(None, [menus, "script, style, svg, button, noscript"])))
    for block in content.select(BLOCKS):
        block.insert_before(turbohtml.Text(" "))
        block.insert_after(turbohtml.Text(" "))
    return content.text


def manual(name: str, sample: int) -> tuple[str, int, float, float, float]:
    """Pages in all, the share of content kept, the share of text that is content, and the cost."""
    root = testweb.manuals([name])[0].root
    files = [file for file in sorted(root.rglob("*.html")) if file.is_file()]
    chosen = sorted(random.Random(0).sample(files, min(sample, len(files))))
    pages = [(f"http://{name}/{file.relative_to(root)}", file.read_bytes()) for file in chosen]
    texts, cost = timed(lambda url, body: extract_page(body, "text/html", url).text, pages)
    truths = [content_of(body, *CONTAINERS[name]) for _, body in pages]
    pairs = [(text, truth) for text, truth in zip(texts, truths, strict=True) if truth]
    kept = mean(share_kept(text, truth) for text, truth in pairs)
    return name, len(files), kept, mean(share_kept(truth, text) for text, truth in pairs), cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds extract/")
    parser.add_argument("--sample", type=int, default=300, help="pages of each manual")
    options = parser.parse_args()
    print_machine()
    results = {
        (kind, tool): labelled(options.data / "extract" / kind, read)
        for kind in ("articles", "forums")
        for tool, read in TOOLS.items()
    }
    print_table(
        ["Pages", "Tool", "F1", "Kept", "CPU ms a page"], [(*k, *v) for k, v in results.items()]
    )
    manuals = [manual(name, options.sample) for name in CONTAINERS]
    print_table(["Manual", "Pages", "Content kept", "Text that is content", "CPU ms"], manuals)
    f1, _, cost = results["articles", "Wellhead"]
    share = cost / results["articles", "trafilatura"][2]
    kept = min(row[2] for row in manuals)
    overall = sum(row[1] * row[4] for row in manuals) / sum(row[1] for row in manuals)
    print_targets(
        [
            ("Article F1", f1, ".90", f1 >= 0.9),
            ("Time on articles, as a share of trafilatura's", share, ".10", share <= 0.1),
            ("Content kept, in the worst manual", kept, ".98", kept >= 0.98),
            ("CPU ms a page of the test web", overall, ".55", overall <= 0.55),
        ]
    )


if __name__ == "__main__":
    main()
