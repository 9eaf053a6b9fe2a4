# Like a compiler: for each input it parses, optimizes and emits, while a symbol table grows.
seed: 101
repeat: 4
phases:
  - steps: 1800
    streams:
      - {weight: 30, size: {power_law: 2..200, exponent: 1.4}, live: 12, burst: 1..12} # tokens
      - weight: 20 # syntax nodes
        size: {histogram: {24: 4, 40: 8, 56: 5, 72: 2, 136: 1}}
        free: lifo
        until: next-phase
      - {weight: 3, size: 20..90, until: end, free: random} # symbols
      - {weight: 1, size: 4096, live: 4} # input buffers
      - {weight: 3, size: 32, live: 6, grow: {chance: 80, percent: 200, limit: 32K}} # vectors
  - steps: 1400
    streams:
      - weight: 20 # instructions
        size: {histogram: {48: 6, 64: 3, 88: 1}}
        live: 400
        free: random
        burst: 1..40
        until: next-phase
      - {weight: 4, size: {power_law: 64..16K, exponent: 1.5, multiple_of: 8}, live: 30, free: lifo, burst: 1..30}
  - steps: 500
    streams:
      - {weight: 6, size: 8..120, live: 3}
      - {weight: 1, size: 1K, live: 1, grow: {chance: 100, by: 200..3000}} # the output
