# Penn State CMPSC 473; libc stands in for the course's private reference allocator
alignment: 16
heap_limit: 1TiB

weight: 0.6
utilization_ramp: {zero: 0.50, full: 0.74, floor: 0.40}
throughput_ramp: {zero: 0.3, full: 0.9, floor: 0.01, unit: libc}
# Checkpoint 2. Checkpoint 1 is the share of traces that are valid.
checkpoint:
  utilization_ramp: {zero: 0.40, full: 0.59, floor: 0.30}
  throughput_ramp: {zero: 0, full: 0.05, unit: libc}
lines: psu-473
