# A table of chains. Replacing a bucket's chain makes the old one garbage.
seed: 204
phases:
  - steps: 9000
    collect: true
    streams:
      - shape: list
        nodes: {power_law: 1..16, exponent: 1.5}
        size: {uniform: 32..400, multiple_of: 8}
        table: true
        live: 1024
        free: random
