profile: csapp
allocators:
  - libc
  - explicit: &policies {fit: [first, best], order: [lifo, address]}
  - segregated: *policies
  - mm.c: {CHUNK: [64, 4096]}
traces: [{file: status, weight: throughput}, /dev/null]
trace_folder: /proc/self
cflags: -O1
sources: [extra.c]
headers: /
m32: true
check_level: 2
timeout: 1.5
min_score: 0.5
min_ops_per_sec: 1e6
