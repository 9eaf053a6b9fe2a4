# A collector trades space for speed: the more garbage it allows, the less often it runs.
#   ./mdriver --config experiments/collector-growth.yaml --report report
allocators:
  - gc: {growth: [25, 50, 100, 200, 400]}
  - segregated
trace_folder: ../traces/references
