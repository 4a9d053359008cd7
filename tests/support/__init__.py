"""What tests and benchmarks share: fixtures, builders, generated data and stand-in servers."""
