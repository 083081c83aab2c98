#!/usr/bin/env python3
"""Set Wellhead up in .venv, at the versions in requirements.lock, and run it.

python3 run.py demo                   crawl a small example web, and search it
python3 run.py test [ARGS]            run the tests; ARGS go to pytest
python3 run.py install [EXTRAS]       only install; the extras are `browser` and `cluster`
python3 run.py lint                   run ruff, mypy and import-linter
python3 run.py benchmark NAME [ARGS]  run a benchmark of benchmarks/README.md
python3 run.py lock [ARGS]            bring requirements.lock up to date; ARGS go to uv
"""

import sys

# Checked before the other imports, which an old Python or Windows would fail on.
if sys.version_info < (3, 14):  # noqa: UP036
    sys.exit("Wellhead needs Python 3.14 or newer, and this is Python " + sys.version.split()[0])
if sys.platform == "win32":
    sys.exit("Wellhead needs a POSIX system. On Windows, run it under WSL.")

import fcntl
import hashlib
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / "bin"
LOCK = ROOT / "requirements.lock"
PROJECT = ROOT / "pyproject.toml"


def succeeds(*command, **options):
    return subprocess.run(command, cwd=ROOT, **options).returncode == 0


def become(program, *arguments):
    """Hand over this process, so that Ctrl-C and the exit code are the program's own."""
    os.execv(BIN / program, [BIN / program, *arguments])


def make_venv():
    # Ray, OpenCC and StringZilla have no builds for a Python newer than .python-version's.
    pinned = "python" + (ROOT / ".python-version").read_text().strip()
    python = shutil.which(pinned) or sys.executable
    if (BIN / Path(python).name).exists() and (BIN / "pip").exists():
        return
    if not succeeds(python, "-m", "venv", "--clear", VENV, stdout=sys.stderr):
        sys.exit("Could not make .venv. On Debian or Ubuntu: apt-get install python3-venv")


def pip_install(*arguments):
    options = ["--quiet", "--disable-pip-version-check"]
    if not succeeds(BIN / "python", "-m", "pip", "install", *options, *arguments):
        sys.exit("pip could not install Wellhead's requirements; its message is above.")


def require(*requirements, extras=()):
    """Install Wellhead and the requirements, unless just that has been done here before."""
    wanted = ["--editable", ".[" + ",".join(extras) + "]" if extras else ".", *requirements]
    inputs = [wanted, ROOT, LOCK.read_bytes(), PROJECT.read_bytes()]
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    # A stamp is named by the request, so that going back to an older lock installs again.
    stamp = VENV / ("installed-" + hashlib.sha256(repr(wanted).encode()).hexdigest()[:12])
    with open(__file__) as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)  # two runs at once must not both install
        if (BIN / "python").exists() and stamp.exists() and stamp.read_text() == digest:
            return
        print("Installing into .venv; the first time takes a minute or so.", file=sys.stderr)
        make_venv()
        pip_install("--constraint", LOCK.name, *wanted)
        stamp.write_text(digest)


def project():
    return tomllib.loads(PROJECT.read_text("utf-8"))


def group(name):
    return project()["dependency-groups"][name]


def demo(arguments):
    require()
    become("wellhead", "demo", *arguments)


def test(arguments):
    require(*group("test"))
    os.chdir(ROOT)
    processes = min(2 * (os.cpu_count() or 1), 8)  # many tests mostly wait for a delay to pass
    become("python", "-m", "pytest", f"--numprocesses={processes}", "--dist=worksteal", *arguments)


def install(extras):
    known = project()["project"]["optional-dependencies"]
    if not set(extras) <= set(known):
        sys.exit("The extras are: " + ", ".join(known))
    require(extras=sorted(extras))
    print("Installed:", BIN / "wellhead")


def lint(_):
    # mypy reads the types of the optional libraries too.
    require(*group("lint"), extras=sorted(project()["project"]["optional-dependencies"]))
    checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
    failed = [" ".join(check) for check in checks if not succeeds(BIN / check[0], *check[1:])]
    if failed:
        sys.exit("Failed: " + ", ".join(failed))


def benchmark(arguments):
    if not arguments:
        sys.exit("Name a benchmark; benchmarks/README.md lists them.")
    require(*group("test"), "--requirement", "benchmarks/requirements.txt")
    os.environ["PYTHONPATH"] = str(ROOT)
    become("python", "-m", "benchmarks." + arguments[0], *arguments[1:])


def lock(arguments):
    make_venv()
    pip_install("uv")
    os.chdir(ROOT)
    groups = ["--group=" + name for name in project()["dependency-groups"]]
    options = ["--universal", "--all-extras", "--no-annotate", "--quiet"]
    output = ["--custom-compile-command=python3 run.py lock", "--output-file=" + LOCK.name]
    become("uv", "pip", "compile", PROJECT.name, *groups, *options, *output, *arguments)


def main():
    jobs = {job.__name__: job for job in (demo, test, install, lint, benchmark, lock)}
    name = sys.argv[1] if sys.argv[1:] else ""
    if name in jobs:
        jobs[name](sys.argv[2:])
    elif name in ("-h", "--help"):
        print(__doc__)
    else:
        print(__doc__, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
