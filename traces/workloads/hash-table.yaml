# A table of chains, where replacing a bucket's chain makes the old one garbage, and some buffers.
seed: 204
phases:
  - steps: 12500
    collect: true
    streams:
      - weight: 20
        shape: list
        nodes: {power_law: 1..16, exponent: 1.5}
        size: {histogram: {24..96: 15, 97..400: 1}, multiple_of: 8}
        table: true
        live: 1024
        free: random
      - {size: 1K..8K, live: 50, free: random}
