"""Serves the tools on stdio, in both generations of the protocol."""

import asyncio
import gc
import os
import time
from collections.abc import Sequence
from concurrent import futures
from functools import partial
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import CallNext, HandlerResult, Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from msgspec.structs import replace

from context_aware import ContextAwareError, Project
from context_aware.mcp_server import model_tools
from context_aware.mcp_server.calls import ADVISED_BUDGET, Call
from context_aware.mcp_server.roots import OpenRoot, Roots
from context_aware.mcp_server.tools import INSTRUCTIONS, TOOLS
from context_aware.mcp_server.wording import as_tool_call
from context_aware.model.notices import worded
from context_aware.model.results import Format

Context = ServerRequestContext[Any, Any]

_PARALLEL_CALLS = 4
_INLINE_BYTES = 8000  # VS Code writes a longer reply to a file
_CLIENT_BYTES = 40_000  # Codex and Gemini cut out the middle of a longer one
_SECONDS_BETWEEN_REPORTS = 0.5
_SECONDS_TO_STOP = 1.0
_PATIENCE_SECONDS = 45.0  # some clients give up after 60, whatever progress they are told of


def serve(root: str | None, format: Format) -> None:
    """Returns when the client closes stdin. Threads may still be at work, so exit hard."""
    # The imports never become garbage; each call's graph does, and it has cycles.
    gc.freeze()
    gc.set_threshold(50_000, 2, 2)
    roots = Roots(root)
    try:
        tools = model_tools.TOOLS if Project.has_model() else TOOLS
        asyncio.run(_Handlers(roots, tools, format).run())
    finally:
        futures.wait(roots.close(), _SECONDS_TO_STOP)


class _Handlers:
    def __init__(self, roots: Roots, tools: Sequence[type[Call]], format: Format) -> None:
        self._format = format
        self._roots = roots
        self._listed = [each.tool() for each in tools]
        self._calls = {listed.name: each for listed, each in zip(self._listed, tools, strict=True)}
        self._threads = futures.ThreadPoolExecutor(_PARALLEL_CALLS)

    async def run(self) -> None:
        # Not `MCPServer`, whose schemas spend tokens on titles and unions with null.
        server: Server[Any] = Server(
            "context_aware",
            version=version("context-aware-engine"),
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        server.middleware.append(self._index_afterwards)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    async def _index_afterwards(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """After any first message, since the newer generation needs no handshake."""
        result = await call_next(ctx)
        if self._roots.main:
            asyncio.get_running_loop().call_later(0.05, self._roots.main.indexed)
        return result

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._listed)

    async def _call_tool(
        self, context: Context, request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if request.name not in self._calls:
            known = ", ".join(self._calls)
            raise MCPError(types.INVALID_PARAMS, f"unknown tool {request.name!r}; use {known}")
        named_root = ""
        try:
            call = self._calls[request.name].parse(request.arguments or {})
            named_root = call.root
            return _result(await self._answer(context, call))
        except ContextAwareError as error:
            message = worded(error.notice, partial(as_tool_call, root=named_root))
            return _result(message, is_error=True)
        except OSError as error:
            return _result(str(error), is_error=True)
        except Exception as error:
            if os.environ.get("CONTEXT_AWARE_DEBUG"):
                raise
            message = f"internal error, {error!r}; CONTEXT_AWARE_DEBUG=1 logs where"
            return _result(message, is_error=True)

    async def _answer(self, context: Context, call: Call) -> str:
        root = self._roots.get(call.root)
        waiting = _Waiting(context, root)
        if await waiting.outlasts(root.indexed()):
            work = self._threads.submit(_rendered, call, root.project, self._format)
            try:
                if await waiting.outlasts(work):
                    return work.result()
            finally:
                work.cancel()  # if it has not begun
        counts = f" ({root.done:,} of {root.total:,} files)" * bool(root.total)
        return f"Still indexing{counts}. That goes on in the background; repeat this call."


class _Waiting:
    """One call's wait, during which the client hears of progress."""

    def __init__(self, context: Context, root: OpenRoot) -> None:
        self._session = context.session
        self._root = root
        self._deadline = time.monotonic() + _PATIENCE_SECONDS
        self._reported = 0

    async def outlasts(self, work: futures.Future[Any]) -> bool:
        """False if indexing takes so long that the agent had better be told."""
        if work.done():
            return True
        root, finished = self._root, asyncio.wrap_future(work)
        try:
            while not (await asyncio.wait([finished], timeout=_SECONDS_BETWEEN_REPORTS))[0]:
                done, total = root.done, root.total
                if done > self._reported:  # the protocol wants it to rise
                    self._reported = done
                    await self._session.report_progress(done, total, "Indexing files")
                if (root.is_indexing or total) and time.monotonic() > self._deadline:
                    return False
            finished.exception()  # the caller takes it from `work`
            return True
        finally:
            finished.cancel()


def _rendered(call: Call, project: Project, format: Format) -> str:
    budget = getattr(call, "budget", 0)
    most = _INLINE_BYTES if budget is None and format == "brief" else _CLIENT_BYTES
    while not isinstance(reply := call.run(project, format), str):
        text = reply.render(format) or "Nothing found."
        if (size := len(text.encode(errors="replace"))) < most or (budget or 0) > ADVISED_BUDGET:
            return text
        # Deep indentation and some scripts take many bytes for each token.
        call = replace(call, budget=reply.tokens * most // size * 19 // 20)
    return reply


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    """Text alone: some clients drop it if there is structured content too."""
    text = text.encode(errors="replace").decode()  # a folder's name need not be text
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
