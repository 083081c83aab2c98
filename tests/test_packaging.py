"""The lock file and the set-up script. `.ci/run` also installs the wheel and runs its demo."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
LOCK = (ROOT / "requirements.lock").read_text("utf-8")


def test_the_lock_pins_every_requirement_within_its_range():
    file = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    lists = [
        file["project"]["dependencies"],
        *file["project"]["optional-dependencies"].values(),
        *file["dependency-groups"].values(),
    ]
    pins = re.findall(r"(?m)^([\w-]+)==(\S+)", LOCK)
    for wanted in (Requirement(line) for lines in lists for line in lines):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        fits = versions and all(version in wanted.specifier for version in versions)
        assert fits, f"{wanted} is locked at {versions}: run `python3 run.py lock`"


def test_the_lock_names_no_registry():
    assert "://" not in LOCK


def run_script(prelude, *arguments):
    code = f"import runpy, sys; {prelude}; runpy.run_path('run.py', run_name='__main__')"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_an_old_python_is_told_so_in_one_line():
    result = run_script("sys.version_info = (3, 13, 0)", "demo")
    assert result.returncode == 1
    assert result.stderr.startswith("Wellhead needs Python 3.14 or newer")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("arguments", [[], ["dem"]])
def test_a_wrong_call_lists_the_right_ones(arguments):
    result = run_script("pass", *arguments)
    assert result.returncode == 2
    assert "python3 run.py demo" in result.stderr
