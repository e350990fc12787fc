"""Search APIs: one file each, on `calls.py`."""
