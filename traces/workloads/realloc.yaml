# One buffer grows a little at a time among small blocks; then several vectors grow by half.
seed: 105
phases:
  - steps: 6000
    turns: cycle
    streams:
      - {size: 600, live: 1, grow: {chance: 100, by: 16..240}}
      - {size: 16..200, live: 2}
  - steps: 3000
    streams:
      - {size: 16..64, live: 24, free: random, grow: {chance: 96, percent: 150, limit: 128K}}
      - {size: 16..200, live: 100, free: random}
