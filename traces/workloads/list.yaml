# Linked lists that die whole, the oldest first, beside a long list that stays and some buffers.
seed: 201
phases:
  - steps: 1
    streams:
      - {shape: list, nodes: 3000, size: 48, until: end}
  - steps: 720
    collect: true
    turns: cycle
    streams:
      - {shape: list, nodes: 50..380, size: {histogram: {16: 5, 24: 5, 32: 4, 48: 3, 96: 2, 256: 1}}, live: 10}
      - {weight: 3, size: 1K..12K, live: 40, free: random}
