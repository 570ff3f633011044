"""The pages' scripts and styles, served from memory."""

import gzip
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import FileResponse, Response
from starlette.staticfiles import NotModifiedResponse, StaticFiles
from starlette.types import Scope


class Assets(StaticFiles):
    """A class that signs in together asks for thousands, and reading each in a thread would hold up its pages."""

    def __init__(self, folder: Path | str) -> None:
        super().__init__(directory=folder)
        self._read: dict[str, tuple[Headers, bytes, bytes]] = {}

    async def get_response(self, path: str, scope: Scope) -> Response:
        if path not in self._read or scope["method"] != "GET":
            found = await super().get_response(path, scope)
            if not isinstance(found, FileResponse) or scope["method"] != "GET":
                return found
            content = Path(found.path).read_bytes()
            kept = {name: found.headers[name] for name in ("content-type", "etag", "last-modified")}
            self._read[path] = Headers(kept), content, gzip.compress(content)
        (headers, content, packed), asked = self._read[path], Headers(scope=scope)
        if self.is_not_modified(headers, asked):
            return NotModifiedResponse(headers)
        if "gzip" in asked.get("accept-encoding", ""):
            return Response(packed, headers={**headers, "content-encoding": "gzip", "vary": "Accept-Encoding"})
        return Response(content, headers=headers)
