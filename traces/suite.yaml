# What plain ./mdriver runs. It is an ordinary configuration file.
traces:
  - {file: short/basic.rep, weight: none}
  - {file: short/every-op.rep, weight: none}
  - synthetic/program.rep
  - synthetic/coalescing.rep
  - synthetic/random.rep
  - synthetic/alternating.rep
  - synthetic/realloc.rep
  - synthetic/tiny.rep
  - synthetic/power-law.rep
  - synthetic/phases.rep
  - references/cyclic-graph.rep
  - programs/cc1.rep
  - programs/python3.rep
  - programs/perl.rep
  - programs/sqlite3.rep
  - programs/jq.rep
  - programs/cmake.rep
  - programs/git.rep
