# A leaking program: most blocks are forgotten at once, and a few pile up in a cache for ever.
seed: 205
repeat: 4
phases:
  - steps: 16000
    collect: true
    streams:
      - {weight: 20, size: {power_law: 16..4K, exponent: 1.8}, live: 1}
      - {weight: 1, shape: list, nodes: 1..4, size: 24..200, until: never}
