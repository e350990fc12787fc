"""A PDF's text layer as headings, paragraphs and code, each with its page."""
