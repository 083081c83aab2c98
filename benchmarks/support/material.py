"""What the rows of the features table work on, at one of its two sizes."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks import testweb
from benchmarks.support import corpus, inputs
from wellhead import Collection
from wellhead.records import Page

SMALL_SITES = ("maint-guide-zh", "postfix")
QUESTIONS = 200
SEED = 77
"""Not that of the queries in the search benchmark."""


@dataclass
class Material:
    is_large: bool
    scale: float
    folder: Path
    left_by: Callable[[str], Path]
    """The collection that a row leaves; the row is run if it has not been."""
    stack: ExitStack

    def size(self, small: int, large: int) -> int:
        return max(small, round(large * self.scale)) if self.is_large else small

    def write(self, name: str, lines: Iterable[str]) -> Path:
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return self.folder / name

    @cached_property
    def sites(self) -> list[testweb.Site]:
        return testweb.manuals(() if self.is_large else SMALL_SITES, testweb.OTHER_SITES)

    @cached_property
    def seeds(self) -> list[str]:
        testweb.warm(self.sites)
        return self.stack.enter_context(testweb.serve(self.sites, hosts=self.size(1, 4))).seeds

    @property
    def manuals(self) -> str:
        return f"{len(self.sites)} manuals on {len(self.seeds)} hosts"

    @property
    def crawled(self) -> Path:
        return self.left_by("crawl")

    @cached_property
    def urls(self) -> list[str]:
        with Collection(self.crawled) as collection:
            return sorted(page.id for page in collection.pages())

    @property
    def pages(self) -> str:
        return f"{len(self.urls):,} pages"

    @property
    def searched(self) -> Path:
        return self.left_by("import-jsonl") if self.is_large else self.crawled

    @cached_property
    def documents(self) -> str:
        return f"{Collection(self.searched).status().indexed:,} documents"

    @cached_property
    def sample(self) -> list[Page]:
        """Searchable pages that have a title, in a random order."""
        with Collection(self.searched) as collection:
            pages = [page for page in islice(collection.pages(), 5000) if page.title and page.text]
        return random.Random(SEED).sample(pages, len(pages))

    @cached_property
    def queries(self) -> list[str]:
        return corpus.queries([{"text": page.text} for page in self.sample], QUESTIONS, SEED)

    @cached_property
    def by_manual(self) -> list[list[str]]:
        """The texts of each manual, the largest manual first: examples with their classes."""
        texts = defaultdict(list)
        for page in inputs.pages(testweb.OTHER_SITES):
            if len(page["text"]) > 200:
                texts[urlsplit(page["url"]).hostname].append(page["text"])
        most = self.size(20, 700)
        return [each[:most] for each in sorted(texts.values(), key=len, reverse=True)]

    @property
    def waiting(self) -> int:
        return self.size(10_000, 10_000_000)

    @cached_property
    def frontier(self) -> Path:
        return inputs.frontier(self.waiting)
