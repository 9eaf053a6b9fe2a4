#!/bin/sh
# mdriver writes a result of no points first and replaces it at the end, so the last line is valid
# even when the time runs out. Keep SECONDS_ALLOWED below the autograder's timeout in Autolab.
# Students see all that this prints, so the log is shown only if grading failed.
timeout "${SECONDS_ALLOWED:-170}" "${MDRIVER:-/opt/mdriver/mdriver}" grade submission \
    --config course/course.yaml --autolab feedback.txt 2>log.txt || tail -c 4000 log.txt
cat feedback.txt
