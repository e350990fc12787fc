"""From a query to results: the engines and APIs, which of them to ask, and how often."""
