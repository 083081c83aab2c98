"""What the benchmarks share: measured processes, the product's command, and tables."""
