"""A refusal as an answer: a page, or for the JSON routes an object."""

import logging
from typing import Final

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from arena.contest import refusals
from arena.web.base_path import own_path
from arena.web.links import ServerLinks
from arena.web.rendering import render
from arena_tournaments.store.database import StoreError

_STATUSES: Final[dict[type[Exception], int]] = {
    refusals.NotSignedIn: 401,
    refusals.Forbidden: 403,
    refusals.NotFound: 404,
    refusals.TooSlow: 408,
    refusals.NotNow: 409,
    refusals.NameTaken: 409,
    refusals.OverLimit: 429,
    StoreError: 503,
}


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def refuse(request: Request, error: Exception) -> Response:
    status, message, headers = status_of(error), str(error), None
    is_data, links = own_path(request.scope).startswith("/api/"), ServerLinks()
    if isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        message = "There is no such page." if error.detail == "Not Found" else error.detail
    elif isinstance(error, StoreError):
        # Its message names the data folder, which visitors must not learn.
        logging.getLogger(__name__).error("%s", error)
        is_reading = request.method == "GET"
        message = (
            "The results cannot be read just now." if is_reading else "The server could not store that. Try again."
        )
    elif isinstance(error, refusals.NotSignedIn):
        if not is_data:
            return RedirectResponse(links.sign_in(), 303)
        message = "You are not signed in. Open your sign-in link, and try again."
    if is_data:
        return JSONResponse({"error": message}, status, headers)
    return HTMLResponse(render("error", links, status=status, message=message), status, headers)
