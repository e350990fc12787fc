"""GitHub's API, which answers 60 requests an hour without a key."""

import time

from mcpsurfr.faults import Cause
from mcpsurfr.net.messages import number, retry_after
from mcpsurfr.net.rests import Rests
from mcpsurfr.read.response import Ask, PageResponse

_API = "https://api.github.com"


class GitHubApi:
    def __init__(self) -> None:
        self._quota = Rests((60,))

    async def get(self, ask: Ask, path: str, accept: str) -> PageResponse:
        """While the quota is spent, nothing is asked and the response has no status."""
        if self._quota.remaining(_API):
            return PageResponse()
        response = await ask(_API + path, accept)
        if response.headers.get("x-ratelimit-remaining") == "0":
            reset = number(response.headers, "x-ratelimit-reset")
            self._quota.refused(_API, at_least=reset - time.time())
        elif response.failed_with(Cause.BLOCKED):
            self._quota.refused(_API, at_least=retry_after(response.headers))
        return response
