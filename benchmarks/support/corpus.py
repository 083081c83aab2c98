"""Queries and documents drawn, with a seed, from the text of real pages."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import rjieba

from benchmarks.support.product import wellhead

CHINESE_WORD = re.compile(r"[\u4e00-\u9fff]{2,}")
ENGLISH_WORD = re.compile(r"(?<!\w)[a-z]{3,20}(?!\w)")
SENTENCE = re.compile(r"[^\n。.]{1,300}[。.]?")


def exported(collection: Path) -> list[dict]:
    """The address, title and text of each indexed page."""
    # Not splitlines(), which also cuts at separators that JSON leaves unescaped.
    pages = map(json.loads, wellhead("export", collection).output.split("\n")[:-1])
    return [{name: page[name] for name in ("url", "title", "text")} for page in pages]


def write_lines(path: Path, records: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return path


def is_chinese(text: str) -> bool:
    sample = text[:2000]
    return sum(map(len, CHINESE_WORD.findall(sample))) > len(sample) / 5


def words(text: str, chinese: bool) -> list[str]:
    if chinese:
        return list(filter(CHINESE_WORD.fullmatch, rjieba.cut(text)))
    return ENGLISH_WORD.findall(text.lower())


def queries(pages: list[dict], count: int, seed: int) -> list[str]:
    """Different queries, Chinese and English in turn: one to three words of one passage."""
    chance = random.Random(seed)
    by_language: dict[bool, list[str]] = {}
    for page in pages:
        by_language.setdefault(is_chinese(page["text"]), []).append(page["text"])
    languages = sorted(by_language)
    found: dict[str, None] = {}
    for _ in range(count * 50):
        chinese = languages[len(found) % len(languages)]
        text = chance.choice(by_language[chinese])
        start = chance.randrange(max(1, len(text) - 200))
        # The passage's ends may cut a word.
        choices = list(dict.fromkeys(words(text[start : start + 300], chinese)[1:-1]))
        if len(choices) >= 3:
            found[" ".join(chance.sample(choices, chance.randint(1, 3)))] = None
        if len(found) == count:
            break
    return list(found)


def prefixes(texts: Iterable[str]) -> list[str]:
    """What a visitor has typed when suggestions are first useful."""
    return [text[: (2 if text.isascii() else 1) + row % 3] for row, text in enumerate(texts)]


def short_documents(pages: list[dict], count: int, seed: int) -> Iterator[dict]:
    """Documents of a title and four real sentences of one language, no two of them alike."""
    chance = random.Random(seed)
    by_language: dict[bool, set[str]] = {}
    for page in pages:
        sentences = (sentence.strip() for sentence in SENTENCE.findall(page["text"]))
        by_language.setdefault(is_chinese(page["text"]), set()).update(
            sentence for sentence in sentences if len(sentence) >= 20
        )
    pools = [sorted(sentences) for _, sentences in sorted(by_language.items())]
    for number in range(count):
        title, *text = chance.choices(pools[number % len(pools)], k=5)
        url = f"https://site{number % 1000}.example.org/{number}"
        yield {"url": url, "title": title[:40], "text": " ".join(text)}
