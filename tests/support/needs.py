"""Tests that need more than Python are skipped where they cannot run, but never in CI."""

import importlib.util
import os
import shutil

import pytest

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")


def need(present: object, what: str) -> None:
    """Call in a test or fixture: without `what`, it is skipped, or under `.ci/run` it fails."""
    if present:
        return
    if os.environ.get("WELLHEAD_TEST_EVERYTHING"):
        pytest.fail(f"needs {what}", pytrace=False)
    pytest.skip(f"needs {what}")


def need_module(name: str, extra: str) -> None:
    need(importlib.util.find_spec(name), f"the `{extra}` extra")


def need_browser() -> str:
    """Returns the path of Chromium."""
    need_module("playwright", "browser")
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), "")
    need(path, "Chromium on PATH")
    return path
