"""HTML to blocks: parse, tidy, walk, and choose the main content."""
