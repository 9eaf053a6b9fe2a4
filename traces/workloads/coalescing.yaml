# Many blocks are freed, then fewer and larger ones need their space: only merging reuses it.
seed: 102
repeat: 60
phases:
  - steps: 64
    streams:
      - {size: 900..1100, free: random}
  - steps: 8
    streams:
      - {size: 7000..9000, free: lifo}
  - steps: 1
    streams:
      - {size: 56K..64K}
