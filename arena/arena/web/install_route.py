"""The route from which pip fetches the small install."""

from starlette.responses import Response
from starlette.routing import Route

from arena.contest import small_install


def install_route() -> Route:
    return Route(small_install.PATH, lambda request: Response(small_install.wheel(), media_type="application/zip"))
