"""Files sent from a browser. Whatever they are named, they land inside the collection."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from wellhead.errors import InputError

_LONGEST_NAME = 60
"""In characters of up to four bytes; file systems allow 255 bytes."""


class Upload(NamedTuple):
    name: str
    """As the browser gave it: `notes.txt`, or `examples/label/notes.txt` from a chosen folder."""
    content: BinaryIO


def save(uploads: list[Upload], folder: Path) -> Path:
    """Write the files under `folder`. Returns the file if there is one alone, else `folder`."""
    for upload in uploads:
        *parents, name = map(_harmless, re.split(r"[/\\]", upload.name))
        # The chosen folder's own name is left out; below it, the first level may be a label.
        path = folder.joinpath(*parents[1:2], name)
        while path.exists():
            path = path.with_name(_harmless(f"{secrets.token_hex(4)}-{name[9 - _LONGEST_NAME :]}"))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except FileExistsError:
            raise InputError(f"{upload.name!r} is in a folder named like another file") from None
        with path.open("xb") as file:
            shutil.copyfileobj(upload.content, file)
    return path if len(uploads) == 1 else folder


@contextmanager
def keeping(collection: Path, uploads: list[Upload]) -> Iterator[str | None]:
    """Yield the uploads' path as the settings name it. They stay unless the block fails."""
    folder = collection / "uploads" / secrets.token_hex(4)
    try:
        yield str(save(uploads, folder).relative_to(collection)) if uploads else None
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _harmless(name: str) -> str:
    shown = "".join(filter(str.isprintable, name))[-_LONGEST_NAME:]
    return shown if shown.strip(". ") else "file"
