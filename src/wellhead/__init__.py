"""Wellhead: a self-hosted search engine for one subject, in Chinese and English."""

__version__ = "0.1.0"
