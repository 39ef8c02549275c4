"""Speed of `numeric` beside its peers: `python -m benchmarks`."""
