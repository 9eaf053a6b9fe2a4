# Linked lists that die whole, the oldest first, beside one long list that stays.
seed: 201
phases:
  - steps: 1
    streams:
      - {shape: list, nodes: 3000, size: 64, until: end}
  - steps: 160
    collect: true
    streams:
      - {shape: list, nodes: 50..400, size: {histogram: {32: 3, 96: 3, 256: 2, 512: 1}}, live: 10}
