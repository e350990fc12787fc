"""The jobs: passages for a question, whole pages, several terms at once, and one URL."""
