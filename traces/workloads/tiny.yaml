# Many objects of a few words, where a header or a minimum block size is much of the heap.
seed: 106
phases:
  - steps: 16000
    streams:
      - {weight: 3, size: {histogram: {8: 3, 12: 1, 16: 6, 24: 4, 32: 2}}, live: 2800, free: random, burst: 1..200}
      - {weight: 1, size: 1..15, live: 900, burst: 1..20}
