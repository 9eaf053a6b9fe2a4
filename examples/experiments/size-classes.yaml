# How fine should a segregated allocator's classes be, and how far should it search one?
allocators:
  - segregated: {classes: [fine, doubling], probes: [1, 8, 1000]}
