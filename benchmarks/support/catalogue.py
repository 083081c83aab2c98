"""The rows of the features table: how each feature is called through each interface."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import tomli_w
from pypinyin import lazy_pinyin

from benchmarks.support import corpus, inputs
from benchmarks.support.material import QUESTIONS, Material
from wellhead import Collection

WORDNET = Path("/usr/share/wordnet")
THESAURUS = Path(__file__).parents[2] / "examples" / "thesaurus.txt"


@dataclass(frozen=True)
class Job:
    """Changes a collection, so each interface gets its own: a new one, or a copy of `start`."""

    input: str
    command: list
    """The collection's folder goes after the first word."""
    call: Callable[[Collection], object]
    start: Path | None = None
    prepare: Callable[[Path], object] = lambda folder: None
    at_least: int = 1
    counted: str = "indexed"
    count: Callable[[Collection], int] = lambda collection: collection.status().indexed


@dataclass(frozen=True)
class Question:
    """Only reads. `call` returns something false if it found nothing."""

    input: str
    collection: Path
    cases: Sequence
    call: Callable[[Collection, Any], object]
    command: Callable[[Any], list] | None = None
    path: Callable[[Any], str] | None = None
    is_batch: bool = False
    """One long call, which needs no warming up."""


def batch(input: str, folder: Path, command: list, call: Callable) -> Question:
    return Question(input, folder, [None], lambda c, _: call(c), lambda _: command, is_batch=True)


def settings(**tables: object) -> Callable[[Path], None]:
    def write(folder: Path) -> None:
        folder.mkdir()
        (folder / "wellhead.toml").write_text(tomli_w.dumps(tables), "utf-8")

    return write


def in_state(state: str) -> dict:
    return {"counted": state, "count": lambda collection: getattr(collection.status(), state)}


def statistic(name: str) -> dict:
    return {"counted": name, "count": lambda collection: collection.readdb().statistics()[name]}


def crawl(m: Material) -> Job:
    command = ["crawl", *m.seeds, "--delay", 0]
    return Job(m.manuals, command, lambda c: c.crawl(*m.seeds, delay_seconds=0), at_least=100)


def crawl_topic(m: Material) -> Job:
    keywords = dict.fromkeys(inputs.terms(m.size(50, 50_000)), 1)
    # A threshold that nearly every page passes, so that the work is that of the plain crawl.
    topic = {"name": "manuals", "keywords": keywords, "threshold": 1e-6}
    name = f"{m.manuals}, {len(keywords):,} keywords"
    return replace(crawl(m), input=name, prepare=settings(topic=[topic]))


def crawl_terms(m: Material) -> Job:
    names = sorted(file.stem for file in m.sites[-1].root.glob("*.html"))
    terms = [*names, *inputs.terms(m.size(50, 50_000))[: m.size(50, 5000)]]
    origin = m.seeds[-1].rpartition("/")[0]
    site = {"name": "entries", "match": f"{origin}/*", "entry_url": origin + "/{term}.html"}
    prepare = settings(site=[site | {"terms": str(m.write("terms.txt", terms))}])
    command, call = ["crawl", "--delay", 0], lambda c: c.crawl(delay_seconds=0)
    return Job(f"{len(terms):,} terms", command, call, prepare=prepare, at_least=len(names) // 2)


def on_crawled(m: Material, command: list, call: Callable, **more: Any) -> Job:
    return Job(m.pages, command, call, m.crawled, at_least=len(m.urls), **more)


def refresh(m: Material) -> Job:
    call = partial(Collection.crawl, refresh=True, delay_seconds=0)
    return on_crawled(m, ["crawl", "--refresh", "--delay", 0], call)


def repair(m: Material) -> Job:
    def damage(folder: Path) -> None:
        shutil.rmtree(folder / "index")
        for file in folder.glob("webdb.sqlite*"):
            file.unlink()

    return on_crawled(m, ["check", "--repair"], lambda c: c.check(repair=True), prepare=damage)


def importing(name: str, path: Path, at_least: int) -> Job:
    return Job(name, ["import", path], lambda c: c.import_files(path), at_least=at_least)


def import_jsonl(m: Material) -> Job:
    count = m.size(1000, 1_000_000)
    return importing(f"{count:,} documents", inputs.documents(count), count)


def import_warc(m: Material) -> Job:
    with Collection(m.crawled) as collection, (m.folder / "pages.warc.gz").open("wb") as file:
        collection.export(file, "warc")
    return importing(m.pages, Path(file.name), len(m.urls))


def import_pdfs(m: Material) -> Job:
    count = m.size(10, 1000)
    return importing(f"{count:,} PDFs", inputs.pdfs(count), count)


def long_page(m: Material) -> tuple[str, Path]:
    size = m.size(50_000, 5_000_000)
    return f"a page of {size // 1000:,} kB", inputs.long_page(size)


def extract(m: Material) -> Question:
    name, page = long_page(m)
    return batch(name, m.folder / "none", ["extract", page], lambda c: next(c.extract(page)).text)


def export(m: Material, form: str) -> Question:
    def call(collection: Collection) -> int:
        with tempfile.TemporaryFile() as file:
            collection.export(file, form)
            return file.tell()

    return batch(m.pages, m.crawled, ["export", m.crawled, "--format", form], call)


def publish(m: Material) -> Job:
    target = m.folder / "published"
    job = on_crawled(m, ["publish", target], lambda c: c.publish(target))
    return replace(
        job,
        prepare=lambda _: shutil.rmtree(target, ignore_errors=True),
        count=lambda _: sum(1 for _ in Collection(target).pages()),
    )


def inject(m: Material) -> Job:
    seeds = m.write("seeds.txt", m.urls)
    call, waiting = lambda c: c.steps.inject(seeds), in_state("waiting")
    return Job(m.pages, ["inject", seeds], call, None, settings(), len(m.urls), **waiting)


def step(m: Material, name: str, after: str, **counting: Any) -> Job:
    def call(collection: Collection) -> None:
        getattr(collection.steps, name)(**({"delay_seconds": 0} if name == "fetch" else {}))

    command = [name, *(["--delay", 0] if name == "fetch" else [])]
    return Job(m.pages, command, call, m.left_by(after), **{"at_least": len(m.urls)} | counting)


def fetched(collection: Collection) -> int:
    names = (folder.name for folder in (collection.folder / "segments").glob("[0-9]*"))
    return sum(1 for name in names for _ in collection.readseg(name).records())


def generate_top(m: Material) -> Job:
    return Job(
        f"the best 1,000 of {m.waiting:,} URLs",
        ["generate", "--top", 1000],
        lambda c: c.steps.generate(top=1000),
        m.frontier,
        at_least=1000,
        **in_state("processing"),
    )


def on_frontier(m: Material, name: str, call: Callable, *options: str) -> Question:
    """A question about each of some waiting URLs."""
    urls = [inputs.waiting_url(number) for number in range(0, m.waiting, m.waiting // 20)]
    return Question(
        f"{m.waiting:,} URLs", m.frontier, urls, call, lambda url: [name, m.frontier, *options, url]
    )


def status(m: Material) -> Question:
    question = on_frontier(m, "status", lambda c, _: c.status().waiting == m.waiting)
    return replace(question, command=lambda _: ["status", m.frontier])


def on_urls(m: Material, name: str, call: Callable, *options: str) -> Question:
    urls = m.urls[:: len(m.urls) // 20]
    return Question(m.pages, m.crawled, urls, call, lambda url: [name, m.crawled, *options, url])


def readseg(m: Material) -> Question:
    name = min((m.crawled / "segments").glob("[0-9]*")).name
    return on_urls(m, "readseg", lambda c, url: c.readseg(name).raw(url), name, "--raw")


def template(m: Material) -> Question:
    host = urlsplit(m.seeds[-2 if m.is_large else -1]).netloc
    command = ["template", m.crawled, host]
    return batch(f"one host of {m.pages}", m.crawled, command, lambda c: c.template(host))


def lexicon(m: Material) -> Job:
    ours, *rest = m.by_manual
    others = [text for texts in rest for text in texts]
    files = [
        corpus.write_lines(m.folder / name, ({"text": text} for text in texts))
        for name, texts in (("relevant.jsonl", ours), ("other.jsonl", others))
    ]
    return Job(
        f"{len(ours) + len(others):,} examples",
        ["lexicon", "--topic", "manual", *files],
        lambda c: c.lexicon("manual", *files),
        prepare=settings(),
        counted="keywords",
        count=lambda c: len(c.settings().topic("manual").keywords),
    )


def expand(m: Material) -> Question:
    keywords = ["petroleum", "drilling", "plant", "animal", "石油"]
    thesaurus = str(WORDNET if m.is_large else THESAURUS)
    folder = m.folder / "expand"
    topic = {"name": "t", "keywords": dict.fromkeys(keywords, 1), "thesaurus": thesaurus}
    settings(topic=[topic])(folder)
    return batch(
        "WordNet" if m.is_large else "the example thesaurus",
        folder,
        ["expand", folder, "--topic", "t"],
        lambda c: any(dimension.senses for dimension in c.expansion("t").dimensions),
    )


def train(m: Material) -> Job:
    examples = [
        {"label": str(label), "text": text}
        for label, texts in enumerate(m.by_manual)
        for text in texts
    ]
    file = corpus.write_lines(m.folder / "examples.jsonl", examples)
    firsts = [texts[0] for texts in m.by_manual]
    return Job(
        f"{len(examples):,} examples",
        ["train", file],
        lambda c: c.train(file),
        at_least=len(firsts) - 1,
        counted="classes told apart",
        count=lambda c: len({category.label for category in c.classify(firsts)}),
    )


def classify(m: Material) -> Question:
    every = cycle(text for texts in m.by_manual for text in texts)
    texts, folder = list(islice(every, m.size(10, 5000))), m.left_by("train")
    file = corpus.write_lines(m.folder / "texts.jsonl", ({"text": text} for text in texts))
    command = ["classify", folder, file]
    return batch(f"{len(texts):,} pages", folder, command, lambda c: list(c.classify(texts)))


def search(m: Material, queries: Sequence[str], **options: Any) -> Question:
    flags = [f"--{name}" + f"={value}" * (value is not True) for name, value in options.items()]
    parameters = "".join(f"&{name}={str(value).lower()}" for name, value in options.items())

    def call(collection: Collection, query: str) -> object:
        results = collection.search(query, **options)
        return results.hits or results.did_you_mean

    return Question(
        m.documents,
        m.searched,
        queries,
        call,
        lambda query: ["search", m.searched, *flags, "--", query],
        lambda query: f"/api/search?q={quote(query)}{parameters}",
    )


def phrases(m: Material) -> list[str]:
    pieces = (page.text.replace('"', " ").split() for page in m.sample[:QUESTIONS])
    return [f'"{" ".join(words[len(words) // 2 :][:3])[:60]}"' for words in pieces]


def operators(m: Material) -> list[str]:
    lone = [query.split()[0] for query in m.queries]
    forms = cycle(["{} OR {}", "{} -{}", "{} OR {} lang:en", "{} OR title:{}"])
    return [next(forms).format(*pair) for pair in zip(lone, reversed(lone), strict=True)]


def mistyped(m: Material) -> list[str]:
    """Pinyin for a Chinese word; an English one with two letters swapped."""
    words = (max(query.split(), key=len) for query in m.queries)
    return [
        word[:2] + word[3] + word[2] + word[4:] if word.isascii() else "".join(lazy_pinyin(word))
        for word in words
        if len(word) > 5 or not word.isascii()
    ]


def served(m: Material, route: str, cases: Sequence[str], call: Callable) -> Question:
    return Question(m.documents, m.searched, cases, call, path=lambda case: route + quote(case))


def titles(m: Material) -> list[str]:
    return [page.title for page in m.sample[:QUESTIONS]]


def ids(m: Material) -> list[str]:
    return [page.id for page in m.sample[:QUESTIONS]]


def with_facets(collection: Collection, query: str) -> object:
    return collection.search(query, facets=True).hits


FEATURES: dict[str, Callable[[Material], Job | Question]] = {
    "crawl": crawl,
    "crawl-topic": crawl_topic,
    "crawl-terms": crawl_terms,
    "crawl-again": lambda m: on_crawled(m, ["crawl"], Collection.crawl),
    "refresh": refresh,
    "reindex": lambda m: on_crawled(m, ["reindex"], Collection.reindex),
    "check": lambda m: on_crawled(m, ["check"], Collection.check),
    "repair": repair,
    "import-jsonl": import_jsonl,
    "import-warc": import_warc,
    "import-pdfs": import_pdfs,
    "import-page": lambda m: importing(*long_page(m), 1),
    "extract": extract,
    **{f"export-{form}": partial(export, form=form) for form in ("jsonl", "csv", "warc")},
    "publish": publish,
    "inject": inject,
    "generate": lambda m: step(m, "generate", "inject", **in_state("processing")),
    "fetch": lambda m: step(m, "fetch", "generate", counted="records", count=fetched),
    "updatedb": lambda m: step(m, "updatedb", "fetch", **statistic("pages")),
    "updatesegs": lambda m: step(
        m, "updatesegs", "updatedb", counted="scored", count=lambda c: len(c.readdb().top(10**9))
    ),
    "index": lambda m: step(m, "index", "updatesegs"),
    "dedup": lambda m: step(m, "dedup", "index"),
    "merge": lambda m: step(m, "merge", "dedup"),
    "generate-top": generate_top,
    "status": status,
    "explain-waiting": lambda m: on_frontier(
        m, "explain", lambda c, url: c.explain(url).state == "waiting"
    ),
    "readdb-url": lambda m: on_frontier(m, "readdb", lambda c, url: c.readdb().url(url), "--url"),
    "explain-page": lambda m: on_urls(m, "explain", lambda c, url: c.explain(url).indexed),
    "readdb-inlinks": lambda m: on_urls(
        m, "readdb", lambda c, url: c.readdb().in_links(url), "--inlinks"
    ),
    "readseg": readseg,
    "template": template,
    "lexicon": lexicon,
    "expand": expand,
    "train": train,
    "classify": classify,
    "search": lambda m: search(m, m.queries),
    "search-phrase": lambda m: search(m, phrases(m)),
    "search-operators": lambda m: search(m, operators(m)),
    "search-mistyped": lambda m: search(m, mistyped(m)),
    "search-facets": lambda m: search(m, m.queries, facets=True),
    "search-by-date": lambda m: search(m, m.queries, sort="date"),
    "search-page-2": lambda m: search(m, m.queries, page=2),
    "suggest": lambda m: served(
        m, "/api/suggest?q=", corpus.prefixes(titles(m)), Collection.suggest
    ),
    "entry": lambda m: served(m, "/api/entry?q=", titles(m), Collection.entry),
    "hot": lambda m: served(m, "/api/hot", [""] * 20, lambda c, _: c.hot()),
    "results-page": lambda m: served(m, "/?q=", m.queries, with_facets),
    "entry-page": lambda m: served(m, "/entry?q=", titles(m), Collection.entry),
    "saved-page": lambda m: served(m, "/page?id=", ids(m), Collection.page),
}
