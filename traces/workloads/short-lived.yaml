# Most objects die young, around a lasting tree and a slowly changing set of survivors.
seed: 206
phases:
  - steps: 1
    streams:
      - {shape: tree, nodes: 2000, slots: 4, size: 64, until: end}
  - steps: 36000
    collect: true
    streams:
      - {weight: 40, size: {power_law: 16..2K, exponent: 1.8, multiple_of: 8}, live: 8, burst: 1..8}
      - {weight: 8, shape: list, nodes: 2..4, size: 32, live: 2}
      - {weight: 1, size: 64..2K, live: 350, free: random}
