"""The largest budget and concurrency that any interface takes."""

MOST_DOLLARS = 10**9
MOST_COUNT = 10**15
MOST_CONCURRENCY = 1000
