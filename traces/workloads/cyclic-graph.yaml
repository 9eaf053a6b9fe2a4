# Rings and densely linked graphs, which counting references would never reclaim, and some buffers.
seed: 203
phases:
  - steps: 1750
    collect: true
    streams:
      - {weight: 1, shape: graph, nodes: 10..60, slots: 3, size: &node {histogram: {24..96: 15, 97..400: 1}, multiple_of: 8}, live: 60, free: random}
      - {weight: 2, shape: graph, nodes: 1..12, slots: 1, size: *node, live: 80, free: random}
      - {weight: 1, size: 1K..12K, live: 45, free: random}
