"""The one HTTP client, with its address guard, proxies, pacing and rests."""
