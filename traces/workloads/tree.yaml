# Binary trees: a large one stays, while small and then larger ones come and go among arrays.
seed: 202
phases:
  - steps: 1
    streams:
      - {shape: tree, nodes: 4095, size: &node 32, until: end}
  - steps: 600
    turns: cycle
    streams:
      - {shape: tree, nodes: 31..95, size: *node, live: 4}
      - {size: 2K..10K, live: 50}
  - steps: 52
    collect: true
    turns: cycle
    streams:
      - {shape: tree, nodes: 511..1023, size: *node, live: 2}
      - {size: 16K..80K, live: 6}
