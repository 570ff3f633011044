"""Uploads from a page. The request's body goes the way of a gRPC upload, with the same limits and durability."""

import io
import math
import time
import zipfile
from functools import partial
from pathlib import Path
from typing import Final
from urllib.parse import unquote

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import File, FormParser, parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from arena.web import forms
from arena.web.sessions import PRIVATE, Visits
from arena_engine.errors import ArenaError, quoted
from arena_tournaments.bot_files.limits import MAX_ARCHIVE_BYTES, MAX_ENTRIES, MIB, check_path
from arena_tournaments.bot_files.loading import ARCHIVE_SUFFIXES

_CHUNK_BYTES: Final = 1 << 20


def upload_route(visits: Visits) -> Route:
    """The body is a multipart form of files, each under its percent-encoded path. The query has the bot's name."""

    async def upload(request: Request) -> Response:
        began = time.time()
        visit = await run_in_threadpool(visits.of, request)
        visit.caller.signed_in()
        # The token is in a header, so that it is checked before any of the body is read.
        visit.checked(forms.Plain, FormData(csrf_token=request.headers.get("x-csrf-token", "")))
        if not (content_type := request.headers.get("content-type", "")).startswith("multipart/form-data"):
            raise HTTPException(415, "Send the bot's files as multipart/form-data.")
        if int(request.headers.get("content-length", 0)) > MAX_ARCHIVE_BYTES:
            raise HTTPException(413, f"The upload is over the limit of {MAX_ARCHIVE_BYTES // MIB} MiB.")
        try:
            version = await visits.running.uploads.receive(
                visit.caller,
                visit.query("name").strip(),
                request.stream(),
                began,
                partial(_archive_in, content_type),
                hide=bool(visit.query("hidden")),
            )
        except ClientDisconnect:
            raise HTTPException(408, "The upload was cut off.") from None
        answer = {"bot": version.bot, "version": version.number, "state": version.state}
        return JSONResponse({**answer, "practice": version.is_practice}, headers=PRIVATE)

    return Route("/api/team/uploads", upload, methods=["POST"])


def _archive_in(content_type: str, body: Path) -> bytes:
    """The archive that was sent, or else a zip of the files that were."""
    files = _files_in(content_type, body)
    if len(files) == 1 and (name := next(iter(files))).lower().endswith(ARCHIVE_SUFFIXES):
        return files[name]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in list(files):
            archive.writestr(zipfile.ZipInfo(name), files.pop(name))
    return packed.getvalue()


def _files_in(content_type: str, body: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    ended: list[bool] = []

    def keep(file: File) -> None:
        check_path(name := unquote((file.field_name or b"").decode(errors="replace")))
        if not name or name in files:
            raise ArenaError(f"{quoted(name)} is in the upload twice." if name else "A file of the upload has no name.")
        if len(files) >= MAX_ENTRIES:
            raise ArenaError(f"The upload has more than {MAX_ENTRIES:,} files, which is the limit.")
        file.file_object.seek(0)
        files[name] = file.file_object.read()

    boundary = parse_options_header(content_type)[1].get(b"boundary")
    try:
        settings = {"MAX_MEMORY_FILE_SIZE": math.inf}
        parser = FormParser("multipart/form-data", None, keep, lambda: ended.append(True), boundary, config=settings)
        with body.open("rb") as saved:
            while chunk := saved.read(_CHUNK_BYTES):
                parser.write(chunk)
    except FormParserError:
        ended.clear()
    if not ended:
        raise ArenaError("The upload is damaged. Send it again.")
    return files
