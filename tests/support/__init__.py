"""What the tests share: fixtures, builders, generated data and stand-in servers. Benchmarks may use it too."""
