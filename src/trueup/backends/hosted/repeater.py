"""Sends further calls as the SDK sent its own, without its cost of building each request anew."""

from typing import Any


class Repeater:
    """Building a request takes the SDKs a third of a call's CPU, and only the body differs between ours."""

    def __init__(self, http_client: Any, path: str) -> None:
        self._http, self._path = http_client, path
        self._last: Any = None
        self._headers: list[tuple[bytes, bytes]] = []
        self.ready = False
        """Two answered requests in a row differed only in their bodies."""
        http_client.event_hooks["response"].append(self._note)

    async def post(self, content: bytes) -> Any:
        like = self._last
        request = type(like)("POST", like.url, headers=self._headers, content=content, extensions=like.extensions)
        return await self._http.send(request)

    async def _note(self, response: Any) -> None:
        request = response.request
        if self.ready or not response.is_success or not request.url.path.endswith(self._path):
            return
        headers = [pair for pair in request.headers.raw if pair[0].lower() != b"content-length"]
        self.ready = self._last is not None and (request.url, headers) == (self._last.url, self._headers)
        self._last, self._headers = request, headers
