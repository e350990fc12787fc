"""Which of a page's links to follow for a question. Nothing here does I/O."""
