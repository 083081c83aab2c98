"""Reading `wellhead.toml`, and editing it without losing a comment or another's change."""

import difflib
import fcntl
import hashlib
import ipaddress
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from wellhead import files, urls, userfiles
from wellhead.errors import InputError
from wellhead.settings import Settings
from wellhead.settings.table import Table

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

NAME = "wellhead.toml"
NEW = "# This collection's settings. Wellhead's own edits keep your comments.\n"

Check = Callable[[Settings], object]


class StaleEditError(InputError):
    """The file was changed by someone else after the editor read it."""


class SettingsFile:
    def __init__(self, collection: Path) -> None:
        self.path = collection / NAME

    def text(self) -> str:
        return userfiles.read_text(self.path) if self.path.exists() else NEW

    def version(self) -> str:
        """Changes whenever the file does."""
        content = self.path.read_bytes() if self.path.exists() else b""
        return hashlib.blake2b(content, digest_size=12).hexdigest()

    def read(self, check: Check | None = None) -> Settings:
        return self.parse(self.text(), check)

    def parse(self, text: str, check: Check | None = None) -> Settings:
        """The settings in `text`. `check` may raise an InputError with the bad `value`."""
        try:
            settings = msgspec.convert(tomllib.loads(text), Settings)
            _check(settings)
            if check:
                check(settings)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{self.path}: {_syntax_message(text, error)}") from error
        except msgspec.ValidationError as error:
            message, value = _validation_message(str(error))
            raise InputError(f"{self._place(text, value)}: {message}") from error
        except InputError as error:
            if value := getattr(error, "value", ""):
                raise InputError(f"{self._place(text, value)}: {error}") from error
            raise
        return settings

    def draft(self, change: Callable[[TOMLDocument], object]) -> str:
        """The file's text as it would be after `change`."""
        import tomlkit

        text = self.text()
        try:
            document = tomlkit.parse(text)
            change(document)
        except tomlkit.exceptions.TOMLKitError, AttributeError, TypeError:
            self.parse(text)  # names the cause, if it lies in the file
            raise
        text = tomlkit.dumps(document)
        if odd := re.search(".{0,40}[\ud800-\udfff].{0,40}", text):
            raise InputError(f"{odd[0].strip()!a} is not UTF-8: check the terminal's encoding")
        return text

    def edit(self, change: Callable[[TOMLDocument], object]) -> None:
        version, text = self.version(), self.draft(change)
        self.parse(text)
        self.write(text, version)

    def write(self, text: str, version: str) -> None:
        """Replace the file, unless it is no longer at `version`."""
        with _locked(self.path.parent):
            if version != self.version():
                raise StaleEditError(f"{self.path} was changed meanwhile: reload it and try again")
            if not self.path.exists() or text != self.text():
                files.replace(self.path.resolve(), text.encode())

    def _place(self, text: str, value: str) -> str:
        spellings = {value, value.replace("\\", "\\\\").replace('"', '\\"')}
        for number, line in enumerate(text.split("\n"), 1):
            if value and not line.lstrip().startswith("#") and any(s in line for s in spellings):
                return f"{self.path}, line {number}"
        return str(self.path)


class BadValueError(InputError):
    """A wrong setting, with the text by which its line can be found."""

    def __init__(self, message: str, value: str) -> None:
        super().__init__(message)
        self.value = value


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _check(settings: Settings) -> None:
    """What types alone cannot say."""
    for address in (
        *settings.crawl.seeds,
        *(seed for topic in settings.topics for seed in topic.seeds),
        *(start for site in settings.sites for start in site.lists.start),
    ):
        try:
            urls.from_user(address)
        except InputError as error:
            raise BadValueError(str(error), address) from error
    for network in settings.crawl.private_networks:
        try:
            ipaddress.ip_network(network, strict=False)
        except ValueError as error:
            raise BadValueError(f"{network!r} is no network like 10.0.0.0/8", network) from error
    for kind, tables in (("topic", settings.topics), ("site", settings.sites)):
        names = [table.name for table in tables]
        for name in names:
            if names.count(name) > 1:
                raise BadValueError(f"there is more than one {kind} named {name!r}", name)
    if settings.crawl.min_revisit_days > settings.crawl.max_revisit_days:
        raise BadValueError("min_revisit_days is more than max_revisit_days", "_revisit_days")


def _syntax_message(text: str, error: tomllib.TOMLDecodeError) -> str:
    where = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(where[1]) - 1] if where else ""
    bare = re.sub(r"\"[^\"]*\"|'[^']*'|#.*", "", line)
    if wide := re.search("[，、：；＝“”‘’［］【】｛｝　]", bare):
        return f"{error}: TOML needs ASCII punctuation, not {wide[0]!r}"
    if not bare.isascii():
        return f'{error}: text that is not ASCII needs quotes, as in "石油" = 3'
    return str(error)


def _validation_message(message: str) -> tuple[str, str]:
    """msgspec's message in the file's own terms, and a word from the line at fault."""
    problem, _, path = message.partition(" - at `$")
    path = path.strip(".`")
    table = _table_at(path)
    if unknown := re.match(r"Object contains unknown field `(.*)`", problem):
        close = difflib.get_close_matches(unknown[1], table or (), n=1, cutoff=0.5)
        hint = f"; did you mean {close[0]}?" if close else ""
        return f"there is no setting {'.'.join(filter(None, [path, unknown[1]]))}{hint}", unknown[1]
    problem = problem.replace("`", "").replace("Object missing required field", "Missing")
    if "Invalid enum value" in problem:
        problem += f"; choose from {', '.join(map(str, table or ()))}"
    return f"{path}: {problem}", re.sub(r"\[.*?\]", "", path).rpartition(".")[2]


def _table_at(path: str) -> list[Any] | None:
    """The keys of the table at `path`, or the choices of the setting there."""
    kind: Any = msgspec.inspect.type_info(Settings)
    for name in re.findall(r"[a-z_]+", path):
        kind = next((f.type for f in getattr(kind, "fields", ()) if f.encode_name == name), None)
        kind = getattr(kind, "item_type", kind)
    if issubclass(getattr(kind, "cls", object), Table):
        return [field.encode_name for field in kind.fields]
    return list(getattr(kind, "values", ()))
