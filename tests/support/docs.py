"""Reading the Markdown pages, and running a page's examples against the example web."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from wellhead.demo import ExampleWeb

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent

SET_UP = re.compile(r"(git|cd wellhead|pip|pipx|uv|python3 run\.py|source|wellhead demo)(\s|$)")
"""Lines that install or start what the tests already have."""
SERVES = re.compile(r"wellhead (serve\b|crawl\b.* --serve\b)")
FILE_MARK = re.compile(r"<!-- file: (\S+) -->")
OWN_SITE = re.compile(r"https?://(www\.)?example\.(org|com)(?![\w.])")
"""Stands for the reader's own site."""
ADDRESS = re.compile(r"https?://[^/\s\"']+")

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    file: str | None
    """Where the page says to save it, by a `<!-- file: NAME -->` line just above."""

    @property
    def lines(self) -> list[str]:
        """As a shell reads them, with no prompts, and the command by its short name."""
        text = self.text.replace("\\\n", " ").replace(".venv/bin/wellhead", "wellhead")
        return [line.removeprefix("$ ") for line in text.splitlines()]


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text("utf-8")
        self._tokens = MarkdownIt("commonmark").enable("table").parse(self.text)
        self._inline = [child for token in self._tokens for child in token.children or []]

    def __repr__(self) -> str:
        return str(self.path.relative_to(ROOT) if self.path.is_relative_to(ROOT) else self.path)

    @property
    def blocks(self) -> list[Block]:
        blocks = []
        for before, token in zip([None, *self._tokens], self._tokens, strict=False):
            if token.type == "fence":
                mark = before and FILE_MARK.match(before.content)
                blocks.append(Block(token.info.strip(), token.content, mark[1] if mark else None))
        return blocks

    @property
    def spans(self) -> list[str]:
        return [token.content for token in self._inline if token.type == "code_inline"]

    @property
    def links(self) -> list[str]:
        """The targets of links and images, in Markdown or HTML."""
        targets = [token.attrs.get("href") or token.attrs.get("src") for token in self._inline]
        for token in [*self._tokens, *self._inline]:
            if token.type.startswith("html"):
                targets += re.findall(r'(?:href|src|srcset)="([^"]+)"', token.content)
        return list(filter(None, targets))

    @property
    def anchors(self) -> set[str]:
        """The headings' ids, as GitHub makes them."""
        pairs = zip(self._tokens, self._tokens[1:], strict=False)
        headings = (text.content for token, text in pairs if token.type == "heading_open")
        return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def documents(*patterns: str) -> list[Document]:
    return [Document(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def follow(document: Document, web: ExampleWeb, folder: Path) -> int:
    """Save the page's files and run its `sh` blocks in order. Returns how many commands ran."""
    if (ROOT / "examples").exists():
        shutil.copytree(ROOT / "examples", folder / "examples")
    for file in [*folder.rglob("*.toml"), *folder.rglob("*.txt")]:
        file.write_text(web.localise(file.read_text("utf-8")), "utf-8")

    ran = 0
    for block in document.blocks:
        if block.file:
            (folder / block.file).parent.mkdir(parents=True, exist_ok=True)
            (folder / block.file).write_text(_aim(block.text, web), "utf-8")
        elif block.language == "sh":
            lines = [_aim(line, web) for line in block.lines if not SET_UP.match(line)]
            _run(lines, web, folder)
            ran += sum(line.startswith("wellhead ") for line in lines)
    return ran


def _aim(text: str, web: ExampleWeb) -> str:
    """Point a text at the example web, and refuse one that names any other server."""
    text = OWN_SITE.sub(web.origin("notes"), web.localise(text))
    others = set(ADDRESS.findall(text)) - set(map(web.origin, web.sites))
    assert not others, f"an example that is run may name only the example sites, not {others}"
    return text


def _run(lines: list[str], web: ExampleWeb, folder: Path) -> None:
    script: list[str] = []
    for line in lines:
        if SERVES.match(line):
            _run_script(script, web, folder)
            _try_server(line, folder)
            script = []
        else:
            script.append(line)
    _run_script(script, web, folder)


def _shell(script: str, folder: Path) -> subprocess.Popen:
    return subprocess.Popen(
        ["bash", "-e", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def _run_script(lines: list[str], web: ExampleWeb, folder: Path) -> None:
    script = "\n".join(lines)
    # An example's settings file aims a crawl as surely as its command line does.
    for file in folder.glob("examples/*/wellhead.toml"):
        if str(file.parent.relative_to(folder)) in script:
            _aim(re.sub(r"(?m)^\s*#.*", "", file.read_text("utf-8")), web)
    with _shell(script, folder) as shell:
        said, _ = shell.communicate()
    assert shell.returncode == 0, f"{script}\n\n{said}"


def _try_server(line: str, folder: Path) -> None:
    """Start a command that never ends by itself, see that it answers, and stop it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = re.sub(r"\s+#.*", "", line)
    with _shell(f"exec {command} --port {port}", folder) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), _direct.open(f"http://127.0.0.1:{port}/healthz"):
                    break
                time.sleep(0.05)
            assert server.poll() is None, f"{line}\n\n{server.stdout.read()}"
        finally:
            server.terminate()
            server.communicate()
    if "--serve" in command:
        # The lines that follow count on its crawl, which stopping the server cut short.
        with _shell(command.replace("--serve", ""), folder) as crawl:
            said, _ = crawl.communicate()
        assert crawl.returncode == 0, f"{line}\n\n{said}"
