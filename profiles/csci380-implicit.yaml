# Millersville CSCI 380, implicit list: full marks at 75% and 210 Kops
alignment: 16
heap_limit: 100MiB

weight: 0.6
utilization_ramp: {zero: 0, full: 0.75, uncapped: true}
# On the course's Autolab, full is 160e3.
throughput_ramp: {zero: 0, full: 210e3, unit: ops_per_sec}
points: {per_valid_trace: 5, performance: 35}
lines: csci380
problems: {correctness: correct, performance: performance}
