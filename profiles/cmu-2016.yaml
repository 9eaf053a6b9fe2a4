# CMU 15-213 since 2016; libc stands in for the course's private reference allocator
alignment: 16
heap_limit: 100MiB

weight: 0.6
utilization_ramp: {zero: 0.55, full: 0.74}
throughput_ramp: {zero: 0.5, full: 0.9, unit: libc}
mean: harmonic
lines: cmu-2016
