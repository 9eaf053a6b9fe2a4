# Each phase favours new sizes and leaves a few survivors: memory kept for old sizes is stranded.
seed: 108
repeat: 3
phases:
  - steps: 2500
    streams:
      - {weight: 150, size: {uniform: 24..120, per_phase: true}, live: 1800, free: random}
      - &survivors {weight: 1, size: 16..256, until: end}
  - steps: 1000
    streams:
      - {weight: 150, size: {uniform: 200..360, per_phase: true}, live: 600, free: random}
      - *survivors
  - steps: 300
    streams:
      - {weight: 150, size: 1000..3000, live: 90, free: random}
      - *survivors
