"""The tools when a chat model is configured: `discover` can refine, and there is `ask`."""

from typing import Annotated, ClassVar

from msgspec import Meta

from context_aware import Project, Reply
from context_aware.mcp_server import tools
from context_aware.mcp_server.calls import Call
from context_aware.model.results import Format


class Discover(tools.Discover, kw_only=True):
    __doc__ = tools.Discover.__doc__

    is_open_world: ClassVar[bool] = True

    refine: Annotated[bool, Meta(description="Slower: a model picks among the candidates")] = False

    def run(self, project: Project, format: Format) -> Reply:
        return self.discover(project, format, self.refine)


class Ask(Call, kw_only=True):
    """Hands one focused question to a model that explores the code. Returns a short answer with
    checked places, and no source."""

    is_open_world: ClassVar[bool] = True

    question: str

    def run(self, project: Project, format: Format) -> str:
        return project.ask(self.question, format=format).render(format)


TOOLS: tuple[type[Call], ...] = (
    *(Discover if each is tools.Discover else each for each in tools.TOOLS),
    Ask,
)
