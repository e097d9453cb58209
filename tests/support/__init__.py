"""What the tests, the checks and the benchmarks share."""
