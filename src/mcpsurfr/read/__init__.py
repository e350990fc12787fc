"""From results to pages: which to read, how to load them, and when to stop waiting."""
