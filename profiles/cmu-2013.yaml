# CMU 15-213 in 2013: ramps from 60% to 91%, and from 3,000 to 13,750 Kops
alignment: 8
heap_limit: 100MiB

weight: 0.61
utilization_ramp: {zero: 0.60, full: 0.91}
throughput_ramp: {zero: 3000e3, full: 13750e3, unit: ops_per_sec}
lines: cmu-2013
