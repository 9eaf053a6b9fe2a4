# Small and large blocks alternate. The large ones go, and their holes are too small for the next.
seed: 104
repeat: 2
phases:
  - steps: 2400
    turns: cycle
    streams:
      - {size: {uniform: 17..80, per_phase: true}, until: next-phase}
      - {size: {uniform: 300..380, per_phase: true}}
  - steps: 1200
    streams:
      - {size: {uniform: 400..480, per_phase: true}}
