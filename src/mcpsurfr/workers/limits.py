"""What one task may cost a worker."""

# Longer than any call waits, for a caller that sets no deadline.
MAX_SECONDS = 30.0
# Resident. Room for a 50 MB PDF, but not for a stream that inflates without end.
MAX_BYTES = 1_000_000_000
# A worker seldom gives memory back, so one that is larger after a task is replaced. Lower keeps
# less resident, and starts more processes.
RETIRE_BYTES = 120_000_000

# The server enforces the limits above. These are the worker's own, for when the server cannot:
# it has gone, or memory grows faster than it looks. Only Linux enforces the one on memory.
HARD_SECONDS = MAX_SECONDS + 5
HARD_BYTES = 2 * MAX_BYTES
