# Sizes and lifetimes with no pattern: a test of the fit policy.
seed: 103
phases:
  - steps: 5000
    streams:
      - {size: 1..24K, live: 700, free: random, burst: 1..8}
