"""The scraped engines, through ddgs."""
