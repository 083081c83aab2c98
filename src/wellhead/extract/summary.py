"""A page's title, abstract and language."""

import re
from collections.abc import Sequence

from turbohtml.detect import detect_language

TITLE_LENGTH = 300
ABSTRACT_LENGTH = 300

# A bare hyphen or underscore separates only beside Chinese: in English it joins words.
_SEPARATOR = re.compile(
    r" (?:[-–—·•»>/_]+|::) | ?[|｜] ?|(?<=[^\0-\u2e7f])[-–—_]+|[-–—_]+(?=[^\0-\u2e7f])"
)
_SENTENCES = re.compile(r".*(?:[。！？]|[.!?](?= ))")
_SENTENCE_END = re.compile(r"[。！？]|[.!?](?: |$)")
_HAN_OR_KANA = re.compile(r"[\u3041-\u30fa\u3400-\u9fff]+")
_KANA = re.compile(r"[\u3041-\u30fa]")
_ENGLISH = frozenset({"the", "of", "and", "that", "with", "this", "are", "from", "which", "be"})
_UNACCENTED = ("eng", "ind", "nld", "afr", "ita", "lat", "tgl", "jav", "uzb", "sna", "zul")
_PLAIN_WORDS = re.compile(r"(?: [a-z]++){5}")
_SAMPLE_LENGTH = 160
# The detector speaks ISO 639-3; pages and users speak ISO 639-1.
_TWO_LETTERS = dict(
    pair.split(":")
    for pair in """afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh
    cym:cy dan:da deu:de ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr
    hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt
    mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa pol:pl por:pt ron:ro
    rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk
    tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu""".split()  # noqa: SIM905
)


def own_title(title: str, headings: Sequence[str], site_name: str = "") -> str:
    """The page's own name: `title` without the part that its headings show to be the site's."""
    title = title[: 2 * TITLE_LENGTH]
    headings = [heading for heading in headings if heading and heading != site_name]
    if not title or title == site_name:
        return headings[0] if headings else title
    if headings[:1] == [title]:
        return title
    cuts = list(_SEPARATOR.finditer(title))
    heads = [title[: cut.start()] for cut in cuts if cut.start()]
    for heading in headings if cuts else ():
        if title in heading:
            return title
        named = [head for head in reversed(heads) if head in heading]
        named += [head for head in heads if heading in head]
        # A heading that ends the title is as often the site's name, which is then the shorter.
        if 2 * len(heading) > len(title):
            named += [heading for cut in cuts if title[cut.end() :] == heading]
        if named:
            return named[0]
    for cut in cuts if site_name else ():
        before, after = title[: cut.start()], title[cut.end() :]
        if before and after and site_name in (before, after):
            return before if after == site_name else after
    return title


def shown_title(title: str, text: str) -> str:
    """The longer part of `title`, if the text opens with it: a heading not marked up as one."""
    if title and not text.startswith(title):
        for line in text[:1000].split("\n", 8)[:8]:
            if (
                2 * len(line) > len(title)
                and title.startswith(line)
                and _SEPARATOR.match(title, len(line))
            ):
                return line
    return title


def first_paragraph(text: str, title: str) -> str:
    """The opening of `text`: its first line that reads as prose, else its first words."""
    lines = [line for line in text[:4000].split("\n") if line != title]
    for line in lines:
        if len(line.encode()) >= 40 and _SENTENCE_END.search(line, 12):
            return shorten(line)
    return shorten(" ".join(lines))


def shorten(text: str) -> str:
    """`text` at the length of an abstract, cut at the end of a sentence where there is one."""
    if len(text) <= ABSTRACT_LENGTH:
        return text
    whole = _SENTENCES.match(text, 0, ABSTRACT_LENGTH)
    if whole and whole.end() > ABSTRACT_LENGTH // 3:
        return whole[0]
    return text[: ABSTRACT_LENGTH - 1].rstrip() + "…"


def language(text: str, declared: str = "") -> str:
    """The ISO 639-1 code of the language of `text`; empty if it has no letters.

    The text outweighs what the page declares: templates say "en" of everything.
    """
    declared = declared.replace("_", "-").partition("-")[0]
    declared = declared if len(declared) == 2 and declared.isalpha() else ""
    sample = text
    if len(text) > 3 * _SAMPLE_LENGTH:
        starts = (0, len(text) // 3, 2 * len(text) // 3)
        sample = " ".join(text[start : start + _SAMPLE_LENGTH] for start in starts)
    if not sample.isascii():
        written = "".join(_HAN_OR_KANA.findall(sample))
        # Chinese manuals are full of code and English names, and say more in fewer characters.
        if 16 * len(written) > len(sample):
            return "ja" if 6 * len(_KANA.findall(written)) > len(written) else "zh"
    if sample.isascii() and declared == "en":
        return "en"
    if len(_ENGLISH.intersection(sample.split())) >= (2 if sample.isascii() else 3):
        return "en"
    if sample.isascii() and not _PLAIN_WORDS.search(sample):
        # Code, names and tables: the detector would only guess.
        return declared or ("en" if any(map(str.isalpha, sample)) else "")
    guess = detect_language(sample[-2 * _SAMPLE_LENGTH :])
    if guess.language is None:
        return declared
    lacks_accents = sample.isascii() and guess.language not in _UNACCENTED
    if guess.script == "Latin" and (guess.confidence < 0.9 or lacks_accents):
        if declared not in ("", "zh", "ja", "ko"):
            return declared
        if sample.isascii() or guess.confidence < 0.3:
            return "en"
    return _TWO_LETTERS.get(guess.language, guess.language)
