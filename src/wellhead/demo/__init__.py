"""A small example web, served on loopback, and the settings of a collection that crawls it."""

from wellhead.demo.web import ExampleWeb, serving

__all__ = ["ExampleWeb", "serving"]
