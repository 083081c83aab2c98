"""JSON Lines, streamed; also a JSON array of records, and what Windows makes of either."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import msgspec

from wellhead.userfiles.reading import MAX_TEXT_BYTES, encoding_of, fault, whole_text

MAX_LINE_BYTES = 64 * 2**20
_BOM = b"\xef\xbb\xbf"
_BLANK = b" \t\r\n\x1a"


def records[Record](
    file: io.BufferedReader, path: Path | str, kind: type[Record]
) -> Iterator[tuple[int, Record]]:
    """Each record with its line. `kind` is a msgspec type whose field names are in lower case."""
    decode = msgspec.json.Decoder(kind).decode
    for number, line in _lines(file, path):
        try:
            record = decode(line)
        except msgspec.MsgspecError, UnicodeError, RecursionError:
            if len(line) > MAX_LINE_BYTES:
                raise fault(path, number, f"the line is over {MAX_LINE_BYTES >> 20} MB") from None
            line = line.removeprefix(_BOM).strip(_BLANK)
            if not line:
                continue
            record = _leniently(line, kind, path, number)
        yield number, record


def opening(file: io.BufferedReader) -> bytes:
    """A file's first marks, less blanks and what UTF-8 or UTF-16 add. Nothing is consumed."""
    return file.peek(256)[:256].translate(None, _BOM + b"\xff\xfe\0" + _BLANK)


def _leniently[Record](line: bytes, kind: type[Record], path: Path | str, number: int) -> Record:
    """Take what Python and JavaScript write though JSON forbids it, and keys in capitals."""
    try:
        value = json.loads(line.decode().rstrip(","), strict=False, parse_constant=lambda _: None)
        # Half of a surrogate pair cannot be stored.
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        if not isinstance(value, dict):
            raise fault(path, number, 'a record must be an object, such as {"text": "..."}')
        return msgspec.convert({key.strip().lower(): item for key, item in value.items()}, kind)
    except UnicodeDecodeError:
        cause = "the text is not UTF-8, as the lines before it are"
    except json.JSONDecodeError as error:
        cause = f"not one whole JSON record ({error.msg.removesuffix(' at')}, column {error.colno})"
    except msgspec.ValidationError as error:
        cause = str(error).replace("Object missing required field", "the record has no")
    except ValueError, RecursionError:
        cause = "the record is nested too deeply, or has too long a number"
    raise fault(path, number, cause)


def _lines(file: io.BufferedReader, path: Path | str) -> Iterable[tuple[int, bytes]]:
    start = file.read(2**16) + file.readline(MAX_LINE_BYTES + 1)
    first = start.removeprefix(_BOM).lstrip(_BLANK).partition(b"\n")[0].strip()
    is_utf8 = start.isascii() or (encoding_of(start).encoding or "").upper().startswith("UTF-8")
    if is_utf8 and first[:1] != b"[" and first != b"{":
        # No line is read past the limit, so a file without line ends cannot fill the memory.
        rest = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
        return enumerate(chain(start.splitlines(), rest), 1)
    text = whole_text(start + file.read(MAX_TEXT_BYTES), path)
    if text.lstrip().startswith(("[", "{\n")):
        return _values(text, path)
    return enumerate(text.encode().splitlines(), 1)


def _values(text: str, path: Path | str) -> Iterator[tuple[int, bytes]]:
    """The records of an array, or indented ones that follow one another."""
    decoder = json.JSONDecoder(strict=False)
    line, counted, position = 1, 0, 0
    while True:
        while position < len(text) and text[position] in " \t\n,[]":
            position += 1
        if position == len(text):
            break
        line += text.count("\n", counted, position)
        counted = position
        try:
            _, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise fault(path, error.lineno, f"not JSON ({error.msg.removesuffix(' at')})") from None
        except ValueError, RecursionError:
            raise fault(path, line, "the record is nested too deeply") from None
        yield line, text[counted:position].encode()
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise fault(path, line, "the file ends before its array does")


def as_text(value: object) -> str:
    """A JSON scalar as text; 7.0 is what a spreadsheet or pandas makes of 7."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()
