# What is lost by growing the heap in large steps, and by not merging free neighbours?
allocators:
  - segregated: {step: [0, 4096, 65536, 1048576], merge: [on, off]}
