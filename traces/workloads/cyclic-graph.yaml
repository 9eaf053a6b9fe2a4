# Rings and densely linked graphs, which counting references would never reclaim.
seed: 203
phases:
  - steps: 1300
    collect: true
    streams:
      - {weight: 1, shape: graph, nodes: 10..60, slots: 3, size: 64..512, live: 40, free: random}
      - {weight: 2, shape: graph, nodes: 1..12, slots: 1, size: 64..512, live: 60, free: random}
