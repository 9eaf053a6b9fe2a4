# The classic CS:APP malloc lab: 60 points for utilization, 40 for 600 Kops
alignment: 8
heap_limit: 20MiB
# The handout builds 32-bit code, though many courses do not. To follow it:
# m32: true

weight: 0.6
utilization_ramp: {zero: 0, full: 1}
throughput_ramp: {zero: 0, full: 600e3, unit: ops_per_sec}
lines: csapp
