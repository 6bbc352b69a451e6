"""The page's files, and one route for each of its calls."""

import os
from importlib.resources import files

from msgspec import DecodeError, json
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from context_aware import ConflictError, ContextAwareError, IdError, Project, UsageError
from context_aware.model.notices import worded
from context_aware.web.calls import CALLS
from context_aware.web.wording import as_page_action
from context_aware.web.worker import Worker

# Not from `mimetypes`, which on Windows can call a script plain text.
_MEDIA_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_STATUSES = ((ConflictError, 409), (IdError, 404), (UsageError, 400))
_MAX_BODY_BYTES = 8 * 2**20


def application(worker: Worker, first_set: str, token: str) -> Starlette:
    static = {each.name: each for each in (files(__package__) / "static").iterdir()}

    async def file(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in static:
            return PlainTextResponse("Not Found", 404)
        media_type = _MEDIA_TYPES.get(name.rpartition(".")[2])
        return Response(static[name].read_bytes(), media_type=media_type)

    async def answer(request: Request) -> object:
        name = request.path_params["name"]
        if name == "about":
            model = os.environ["CONTEXT_AWARE_MODEL"] if Project.has_model() else ""
            root = worker.root
            return {"project": root.name, "root": str(root), "name": first_set, "model": model}
        if name == "pulse":
            sets = await worker.sets()
            return {"progress": worker.progress, "sets": sets, "notes": worker.notes_stamp()}
        if name not in CALLS:
            raise IdError("the page has no such call; load it again")
        try:
            call = json.decode(await _body(request), type=CALLS[name])
        except (DecodeError, UnicodeError) as error:
            raise UsageError(f"the request cannot be read: {error}") from error
        return await worker.run(call.answer)

    async def api(request: Request) -> Response:
        try:
            return Response(json.encode(await answer(request)), media_type="application/json")
        except ContextAwareError as error:
            status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 422)
            message = worded(error.notice, as_page_action)
        except Exception as error:
            status, message = 500, f"internal error, {error!r}"
        printable = message.encode(errors="replace").decode()
        return Response(json.encode({"error": printable}), status, media_type="application/json")

    return Starlette(
        routes=[
            Route(f"/{token}/", file),
            Route(f"/{token}/{{name}}", file),
            Route(f"/{token}/api/{{name}}", api, methods=["POST"]),
        ]
    )


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_BODY_BYTES:
            raise UsageError("the request is too large; shorten the text")
    return bytes(body)
