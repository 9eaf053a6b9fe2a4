# What do the fit policy and the order of the free list cost and gain?
allocators:
  - implicit: {fit: [first, next, best]}
  - explicit: {fit: [first, best], order: [lifo, address]}
