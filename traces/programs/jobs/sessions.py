"""A job for the interpreter: groups a log by user, and prints a page for each."""
import json
import sys
import textwrap

users = {}
with open(sys.argv[1]) as log:
    for line in log:
        request = json.loads(line)
        users.setdefault(request["user"], []).append(request)

for user, requests in sorted(users.items()):
    print(json.dumps(requests, indent=1))
    print(textwrap.fill(" ".join(request["note"] for request in requests)))
