# Binary trees: a large one stays, while small and then larger ones come and go.
seed: 202
phases:
  - steps: 1
    streams:
      - {shape: tree, nodes: 4095, size: &node 112, until: end}
  - steps: 280
    streams:
      - {shape: tree, nodes: 31..95, size: *node, live: 4}
  - steps: 24
    collect: true
    streams:
      - {shape: tree, nodes: 511..1023, size: *node, live: 1}
