# A leaking program: most blocks are forgotten at once, and a few pile up in a cache for ever.
seed: 205
repeat: 4
phases:
  - steps: 12000
    collect: true
    streams:
      - {weight: 30, size: {power_law: 24..4K, exponent: 1.5}, live: 1}
      - {weight: 1, shape: list, nodes: 1..4, size: 48..320, until: never}
