"""Adds mcpsurfr to an MCP client's configuration, and takes it out again."""
