# Mostly small blocks with a long tail of large ones, and lifetimes from very short to long.
seed: 107
phases:
  - steps: 15000
    streams:
      - {weight: 10, size: &sizes {power_law: 8..128K, exponent: 1.6}, live: 20, free: lifo, burst: 1..20}
      - {weight: 8, size: *sizes, live: 1500, free: random}
      - {weight: 1, size: *sizes, free: random}
