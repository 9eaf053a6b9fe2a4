# How much do the fit policy and the list's order matter in an explicit list?
#   ./mdriver --config experiments/fit-and-order.yaml --report report
allocators:
  - explicit: {fit: [first, next, best], order: [lifo, address]}
