# The traffic of each page in a log.
group_by(.path)
| map({
    path: .[0].path,
    bytes: (map(.bytes) | add),
    users: (map(.user) | unique),
    words: (map(.note | split(" ")) | add | unique | join(","))
  })
| sort_by(-.bytes)
