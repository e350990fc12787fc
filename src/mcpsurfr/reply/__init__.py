"""Results as text and as JSON, each within its budget."""
