# What does merging buy, and what does growing the heap in large steps cost?
#   ./mdriver --config experiments/merging-and-step.yaml --report report
allocators:
  - segregated: {merge: [on, off], step: [0, 4K, 256K]}
