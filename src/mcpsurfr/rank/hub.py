"""Downloads a model's file. Imported only when one is missing or damaged."""

import errno
import os
import ssl
import threading
from functools import lru_cache
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub import constants

from mcpsurfr.faults import Cause, ModelError
from mcpsurfr.settings import Settings

_FOLDER_ERRORS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT)
# For the hub's first answer. Longer suits a worse link; a terminal waits this long for a dead one.
_FIRST_ANSWER_S = 6
_ROUTING = threading.Lock()


@lru_cache(maxsize=1)  # Setting it again would close the connection of a download under way.
def _route(proxy: str | None, ca_file: str | None) -> None:
    """Sends the hub's requests the way that engines' and pages' go."""
    # Xet has a TLS stack of its own, which on Windows and macOS does not read SSL_CERT_FILE.
    for name in ("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY"):
        if name not in os.environ:
            setattr(constants, name, True)
    if constants.HF_HUB_ETAG_TIMEOUT == constants.DEFAULT_ETAG_TIMEOUT:
        constants.HF_HUB_ETAG_TIMEOUT = _FIRST_ANSWER_S
    verify = ssl.create_default_context(cafile=ca_file) if ca_file else True
    huggingface_hub.set_client_factory(
        lambda: httpx2.Client(proxy=proxy, verify=verify, trust_env=False, follow_redirects=True)
    )


def download(
    repository: str, revision: str, name: str, settings: Settings, *, to: Path | None, again: bool
) -> Path:
    """To that folder, or else the hub's cache. Raises `ModelError`, or the folder's `OSError`."""
    url = huggingface_hub.hf_hub_url(repository, name, revision=revision)
    try:
        with _ROUTING:
            _route(settings.proxy_for(url), settings.ca_file)
        # The download itself would go on trying an unreachable hub for minutes.
        huggingface_hub.get_hf_file_metadata(
            url, token=False, timeout=constants.HF_HUB_ETAG_TIMEOUT
        )
        path = huggingface_hub.hf_hub_download(
            repository, name, revision=revision, local_dir=to, force_download=again, token=False
        )
    except Exception as error:  # The hub's client lets its transports' own errors through.
        if isinstance(error, OSError) and (error.filename or error.errno in _FOLDER_ERRORS):
            raise
        raise ModelError(Cause.MODEL_DOWNLOAD_FAILED) from error
    return Path(path)
