# Can a longer search make up for coarser size classes?
#   ./mdriver --config experiments/size-classes.yaml --report report
allocators:
  - segregated: {classes: [fine, doubling], probes: [1, 8, 64]}
