"""Starts the server with the settings of Claude Desktop's form."""

import os

from mcpsurfr.cli import main

# These fields have names of their own, since uv reads the standard ones before this runs, and an
# empty field must not hide the system's value.
STANDARD = {
    "FORM_HTTPS_PROXY": ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"),
    "FORM_SSL_CERT_FILE": ("SSL_CERT_FILE",),
}

for name, value in list(os.environ.items()):
    # A field that was never filled in arrives as its placeholder.
    if value.startswith("${user_config."):
        del os.environ[name]

for field, names in STANDARD.items():
    if value := os.environ.pop(field, "").strip():
        os.environ.update(dict.fromkeys(names, value))

main()
