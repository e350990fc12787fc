"""Renders a page in the machine's own browser, for those who install the extra `browser`."""

from mcpsurfr.read.browser.browser import Browser

__all__ = ["Browser"]
