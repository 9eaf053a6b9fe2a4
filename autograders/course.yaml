# How submissions are graded. Put it beside a folder named traces, and change it to suit.
profile: csapp
trace_folder: traces
# Counted work gives the same grade however loaded the grading machine is.
basis: work
timeout: 20
points: {correctness: 30, performance: 70}
# For Autolab: the names of the assessment's problems.
problems: {correctness: Correctness, performance: Performance}
