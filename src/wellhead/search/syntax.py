"""Reading a query. Whatever is not valid syntax is plain text, so nothing is an error."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

Kind = Literal["words", "phrase", "url"]

# Text that is copied into one kind of quotes may hold the other kind, and “these” may nest.
_QUOTED = r"""(?:
    ["＂](?P<straight>[^"＂]*)["＂]
  | “(?P<curly>(?:[^“”]|“[^“”]*”)*)”
  | ["＂“”](?P<mixed>[^"＂“”]*)["＂“”]
)"""
_TOKEN = re.compile(
    rf"""(?P<minus>(?<!\S)[-－](?![-－\s]))?
    (?:(?P<name>[^\s:："“”＂]{{1,60}})[:：](?![:：/\s]))?
    (?:{_QUOTED}|(?P<bare>[^\s"“”＂]+))""",
    re.VERBOSE,
)
_URL = re.compile(r"(?:https?|file)://", re.IGNORECASE)


class Atom(Struct, gc=False):
    kind: Kind
    text: str
    start: int
    """Where `text` starts in the query."""
    field: str | None = None


class Clause(Struct, gc=False):
    """Alternatives that were joined by OR; mostly there is one."""

    atoms: list[Atom]
    negated: bool = False


def parse(query: str, is_field: Callable[[str], bool]) -> list[Clause]:
    clauses: list[Clause] = []
    tokens = list(_TOKEN.finditer(query))
    joining = False
    for place, token in enumerate(tokens):
        can_join = bool(clauses) and not clauses[-1].negated
        if token[0] == "OR" and can_join and place + 1 < len(tokens):
            joining = True
            continue
        atoms = _atoms(token, is_field)
        negated = bool(token["minus"])
        if joining and not negated:
            clauses[-1].atoms.append(atoms.pop(0))
        clauses += [Clause([atom], negated) for atom in atoms]
        joining = False
    return clauses


def _atoms(token: re.Match[str], is_field: Callable[[str], bool]) -> list[Atom]:
    name, last = token["name"], token.lastgroup or "bare"
    field = name.lower() if name and is_field(name.lower()) else None
    if last != "bare":
        phrase = Atom("phrase", token[last], token.start(last), field)
        return (
            [Atom("words", name, token.start("name")), phrase] if name and not field else [phrase]
        )
    start = token.start("name" if name and not field else "bare")
    text = token.string[start : token.end()]
    return [Atom("url" if not field and _URL.match(text) else "words", text, start, field)]


def plain_spans(clauses: list[Clause]) -> list[tuple[int, int]]:
    """Where the query has words that are simply to be found, and so may be respelt."""
    return [
        (atom.start, atom.start + len(atom.text))
        for clause in clauses
        for atom in clause.atoms
        if atom.kind == "words" and atom.field is None and not clause.negated
    ]
