"""Turning a query's clauses into what is asked of the index."""

from collections.abc import Callable
from functools import partial

from msgspec import Struct
from tantivy import Query

from wellhead import urls
from wellhead.index import schema, terms
from wellhead.index.pagefile import Stored
from wellhead.index.snapshot import Snapshot
from wellhead.search import filters, needles, queries, wording
from wellhead.search.matching import Matching
from wellhead.search.scoring import TermWeights, synonym_share
from wellhead.search.syntax import Atom, Clause
from wellhead.search.wording import Synonyms, Word
from wellhead.text import CJK_RUN, fold
from wellhead.text.folding import shadow
from wellhead.text.words import WORD

_SHORTEST_COMPOUND = 4

Check = Callable[[int, Stored], bool]
"""Takes a row and its page."""


class Condition(Struct):
    """Met by the pages of `query` that pass `check`, which looks at the stored text."""

    query: Query
    check: Check | None = None


class Plan:
    """A hit meets all the conditions, and has at least one of the plain words.

    With `whole_words` off, a phrase may start and end in the middle of a word.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        synonyms: Synonyms,
        clauses: list[Clause],
        *,
        whole_words: bool = True,
    ) -> None:
        self._snapshot = snapshot
        self._synonyms = synonyms
        self._whole_words = whole_words
        self._needles: dict[str, needles.Needle] = {}
        self.matching = Matching()
        self.weights = TermWeights()
        self.checks: list[Check] = []
        self.has_whole_word_phrase = False
        plain: list[str] = []
        named: list[str] = []
        for clause in clauses:
            atom = clause.atoms[0]
            if clause.negated:
                self._exclude(atom)
            elif len(clause.atoms) > 1:
                self._add_alternatives(clause.atoms)
            else:
                if condition := self._condition(atom):
                    self._require(condition)
                else:
                    plain.append(atom.text)
                if atom.field in (None, "title"):
                    named.append(atom.text)
        self._add_plain(" ".join(plain), alone=not self.matching.has_words and not self._needles)
        self.name = fold(" ".join(named))
        """What a title is compared with."""

    @property
    def needles(self) -> list[needles.Needle]:
        return list(self._needles.values())

    def _require(self, condition: Condition) -> None:
        self.matching.required.append(condition.query)
        if condition.check:
            self.checks.append(condition.check)

    def _add_plain(self, text: str, *, alone: bool) -> None:
        runs = wording.cut(text, self._snapshot.analyzer)
        if alone and all(word.is_stop for run in runs for word in run):
            runs = [[Word(word.term) for word in run] for run in runs]
        words = [word for run in runs for word in run]
        for run in runs:
            self.weights.add_run(run)
        at = 0
        while at < len(words):
            count, others = self._synonyms.longest(words[at:]) if self._synonyms else (0, [])
            if count:
                own = tuple(word.term for word in words[at : at + count])
                self.matching.add_choice(" ".join(own), self._any_spelling(own, others))
            elif not words[at].is_stop:
                self._add_word(words[at], words[at - 1] if at else None)
            at += count or 1

    def _add_word(self, word: Word, before: Word | None) -> None:
        if parts := self._parts_if_absent(word.term):
            self.matching.add_choice(word.term, queries.all_of(list(map(self._word, parts))))
            return
        self.matching.add_word(word.term, sufficient=word.sufficient)
        for term in self._to_mark(word, before):
            self._needles[term] = needles.for_word(term)

    def _parts_if_absent(self, word: str) -> list[str]:
        if len(word) < _SHORTEST_COMPOUND or not queries.is_cjk(word):
            return []
        snapshot = self._snapshot
        if all(snapshot.tantivy.doc_freq(schema.BODY, pair) for pair in terms.pairs(word)):
            return []
        return wording.compound_parts(word, snapshot.analyzer)

    def _to_mark(self, word: Word, before: Word | None) -> list[str]:
        """In 透视表 the dictionary leaves 表 over, but that of 工作表 is not worth a mark."""
        if before and not before.is_stop and word.is_guess and len(word.term) == 1:
            pair = before.term[-1] + word.term
            if self._snapshot.tantivy.doc_freq(schema.BODY, pair):
                return [pair]
        return [word.term, *word.sufficient]

    def _word(self, term: str) -> Query:
        self._needles[term] = needles.for_word(term)
        return queries.having_word(term)

    def _any_spelling(self, own: tuple[str, ...], synonyms: list[tuple[str, ...]]) -> Query:
        others = [self._spelling(other, synonym_share(own, other)) for other in synonyms]
        return queries.any_of([self._spelling(own, 1.0), *others])

    def _spelling(self, words: tuple[str, ...], share: float) -> Query:
        for word in words:
            self.weights.add_run([Word(word)], share)
        return queries.all_of([self._word(word) for word in words])

    def _all_words_of(self, text: str) -> Query:
        words = [word for run in wording.cut(text, self._snapshot.analyzer) for word in run]
        count, others = self._synonyms.longest(words)
        own = tuple(word.term for word in [w for w in words if not w.is_stop] or words)
        if not own:
            return queries.NOTHING
        return self._any_spelling(own, others if count == len(words) else [])

    def _add_alternatives(self, atoms: list[Atom]) -> None:
        conditions = [self._condition(atom) for atom in atoms]
        options = [
            condition or Condition(self._all_words_of(atom.text))
            for atom, condition in zip(atoms, conditions, strict=True)
        ]
        query = queries.any_of([option.query for option in options])
        if not any(conditions):
            self.matching.add_choice(" OR ".join(atom.text for atom in atoms), query)
        elif any(option.check for option in options):
            self._require(Condition(query, partial(_meets_any, self._snapshot, options)))
        else:
            self._require(Condition(query))

    def _exclude(self, atom: Atom) -> None:
        condition = self._condition(atom, wanted=False)
        if condition is None:
            words = list(wording.pieces(atom.text))
            if len(words) < 2:
                self.matching.excluded += map(queries.having_word, words)
                return
            condition = self._phrase(atom.text, in_title=False, wanted=False)
        if condition.check:
            snapshot = self._snapshot
            self.checks.append(lambda row, page: not _meets_any(snapshot, [condition], row, page))
        else:
            self.matching.excluded.append(condition.query)

    def _condition(self, atom: Atom, *, wanted: bool = True) -> Condition | None:
        """None for plain words."""
        if atom.kind == "url":
            key = urls.key(urls.normalise(atom.text) or atom.text)
            known = self._snapshot.row(key) is not None
            return Condition(queries.having(schema.KEY, key)) if known else None
        if atom.field is None or atom.field == "title":
            if not any(map(str.isalnum, atom.text)):
                return None
            if atom.kind == "phrase":
                return self._phrase(atom.text, in_title=bool(atom.field), wanted=wanted)
            return self._title_words(atom.text, wanted=wanted) if atom.field else None
        if atom.field == "site" and "/" in atom.text and (folder := _site_folder(atom.text)):
            return folder
        query = filters.build(atom.field, atom.text)
        return Condition(query) if query else None

    def _title_words(self, text: str, *, wanted: bool) -> Condition:
        words = [word.term for run in wording.cut(text, self._snapshot.analyzer) for word in run]
        if wanted:
            self._spelling(tuple(words), 1.0)
        tokens = [term for word in words for term in queries.terms_of(word)]
        return Condition(queries.all_of([queries.having(schema.TITLE, term) for term in tokens]))

    def _phrase(self, text: str, *, in_title: bool, wanted: bool) -> Condition:
        """The index narrows the pages down, and their stored text decides."""
        folded = fold(text).strip()
        # Chinese text has no spaces to show a person who copies it where a word ends.
        whole_words = (self._whole_words or not wanted) and not CJK_RUN.search(folded)
        self.has_whole_word_phrase |= whole_words and wanted
        needle = needles.PhraseNeedle(text, whole_words=whole_words)
        if wanted:
            self._needles[f'"{folded}"'] = needle
            for run in wording.cut(text, self._snapshot.analyzer):
                self.weights.add_run([Word(word.term) for word in run])
        words = _certain_words(folded, whole_words=whole_words)
        if in_title:
            tokens = [term for word in words for term in queries.terms_of(word)]
            query = queries.all_of([queries.having(schema.TITLE, term) for term in tokens])
            return Condition(query, partial(_in_title, needle))
        query = queries.all_of([queries.having_word(word) for word in words])
        return Condition(query, None if CJK_RUN.fullmatch(folded) else partial(_in_page, needle))


def _certain_words(folded: str, *, whole_words: bool) -> list[str]:
    """The words that a page with this text must have; one at an edge may be part of another."""
    words = CJK_RUN.findall(folded)
    others = CJK_RUN.sub(" ", folded)
    for match in WORD.finditer(others):
        word, before, after = match[0], others[: match.start()], others[match.end() :]
        inside = before.strip(":") and after.strip(":+#")
        plain = word.isascii() and word.isalnum() and len(word) > 1
        if inside or (whole_words and (plain or word == others)):
            words.append(wording.term_of(word))
    return list(dict.fromkeys(words))


def _in_title(needle: needles.PhraseNeedle, row: int, page: Stored) -> bool:
    return needle.is_in(shadow(page.hit().title.encode()))


def _in_page(needle: needles.PhraseNeedle, row: int, page: Stored) -> bool:
    if needle.is_in(page.shadow):
        return True
    hit = page.hit()
    return needle.is_in(shadow(f"{hit.title}\0{hit.abstract}".encode()))


def _site_folder(text: str) -> Condition | None:
    """`site:example.org/docs/`, with or without a scheme."""
    url = urls.normalise(text if "://" in text else f"http://{text}")
    if url is None:
        return None
    host, path = urls.host(url), url.split("/", 3)[3]
    on_host = queries.having(schema.TAGS, terms.tag("site", host))
    named = queries.having(schema.TAGS, terms.tag("site", text))  # A rule's name may have a slash.

    def is_under(row: int, page: Stored) -> bool:
        hit = page.hit()
        return hit.site == text or (hit.url or "").split("/", 3)[-1].startswith(path)

    return Condition(queries.any_of([on_host, named]), is_under if path else None)


def _meets_any(snapshot: Snapshot, conditions: list[Condition], row: int, page: Stored) -> bool:
    this_page = queries.having(schema.KEY, int(snapshot.pages.rows["key"][row]))
    return any(
        (condition.check is None or condition.check(row, page))
        and snapshot.count_of(queries.all_of([this_page, condition.query]))
        for condition in conditions
    )
