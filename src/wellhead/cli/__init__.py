"""The command line: thin calls on `wellhead.Collection`.

Commands import the API only when they run, so that `--help` answers at once.
"""

import io
import os
import sys

import click

from wellhead.cli import crawling, demo, learning, looking, searching, steps, storing
from wellhead.errors import WellheadError
from wellhead.version import VERSION

_SECTIONS = {
    "Crawl and search": [*crawling.COMMANDS, *searching.COMMANDS, *demo.COMMANDS],
    "Look": looking.COMMANDS,
    "Stored pages": storing.COMMANDS,
    "Rules, topics and categories": learning.COMMANDS,
    "The crawl, a step at a time": steps.COMMANDS,
}


class _Sectioned(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(64)) for c in commands])


@click.group(
    "wellhead",
    cls=_Sectioned,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, message="wellhead %(version)s")
def cli() -> None:
    """A search engine for one subject, in Chinese and English.

    \b
      wellhead crawl my-site https://example.org/ --serve
      wellhead search my-site "oil well"
    """


def main() -> None:
    # No matrix here is large enough to repay starting a pool of threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every locale can spell every page's title.
    try:
        code = cli.main(prog_name="wellhead", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "wellhead"
        code = _fail(f"{error.format_message()} See `{command} --help`.", 2)
    except WellheadError as error:
        code = _fail(str(error), error.exit_code)
    except click.Abort:
        code = _fail("interrupted; nothing committed is lost", 130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 0
    except OSError as error:
        code = _fail(str(error), 3)
    sys.exit(code)


def _fail(message: str, code: int) -> int:
    from wellhead.cli.common import say

    say(f"wellhead: {' '.join(message.splitlines())}")
    return code
