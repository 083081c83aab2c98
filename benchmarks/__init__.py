"""Measurements of Wellhead beside its peers. Run one with `python -m benchmarks.<name>`."""
