"""What the page can ask for: each class is a request's body, and knows its answer."""

from msgspec import Struct

from context_aware import IdError, Project
from context_aware.model.results import DEFAULT_BUDGET, Mode
from context_aware.web.views import Start, View, shown, view_of

_HITS = 20
_PREVIEW_BUDGET = 6000
_USERS_BUDGET = 20_000  # a complete search of a large tree would hold up every other call


class Call(Struct, forbid_unknown_fields=True):
    def answer(self, project: Project) -> object:
        raise NotImplementedError


class Open(Call):
    name: str

    def answer(self, project: Project) -> View:
        try:
            return view_of(project, project.sets.show(self.name))
        except IdError:
            return View(name=self.name)


class Edit(Call):
    """The revision is required, so that no edit can overwrite what its tab has not seen."""

    name: str
    revision: str


class Discover(Edit):
    start: Start
    budget: int = DEFAULT_BUDGET
    refine: bool = False

    def answer(self, project: Project) -> View:
        pack = project.discover(
            save=self.name,
            revision=self.revision,
            budget=self.budget,
            refine=self.refine,
            **self.start.options(),
        )
        return view_of(project, project.sets.show(self.name), pack)


class Add(Edit):
    id: str
    mode: Mode | None = None
    pinned: bool | None = None

    def answer(self, project: Project) -> View:
        edited = project.sets.add(
            self.name, self.id, mode=self.mode, pinned=self.pinned, revision=self.revision
        )
        return view_of(project, edited)


class Drop(Edit):
    id: str

    def answer(self, project: Project) -> View:
        return view_of(project, project.sets.drop(self.name, self.id, revision=self.revision))


class Compact(Edit):
    budget: int

    def answer(self, project: Project) -> View:
        project.sets.compact(self.name, self.budget, revision=self.revision)
        # Its own reply leaves out what does not fit, and the page shows the whole set.
        return view_of(project, project.sets.show(self.name))


class Restore(Edit):
    """Undo, redo and saving under another name."""

    exported: str  # empty for the time before the set was made

    def answer(self, project: Project) -> View:
        if not self.exported:
            project.sets.delete(self.name, revision=self.revision)
            return View(name=self.name)
        restored = project.sets.restore(self.name, self.exported, revision=self.revision)
        return view_of(project, restored)


class Dependencies(Call):
    name: str
    ids: list[str]

    def answer(self, project: Project) -> object:
        return project.sets.dependencies(self.name, self.ids)


class Ranking(Call):
    """For the runners-up of a set that was discovered earlier."""

    start: Start

    def answer(self, project: Project) -> object:
        return project.discover(self.start.task or None, trace=self.start.trace or None).symbols


class Search(Call):
    text: str

    def answer(self, project: Project) -> object:
        return project.query(self.text, mode="list", limit=_HITS).items


class Preview(Call):
    id: str

    def answer(self, project: Project) -> object:
        return [shown(item) for item in project.retrieve(self.id, budget=_PREVIEW_BUDGET).items]


class Users(Call):
    id: str

    def answer(self, project: Project) -> object:
        found = project.refs(self.id, budget=_USERS_BUDGET)
        tests = set(found.tests)
        users = sorted((*found.callers, *found.subtypes, *found.importers), key=tests.__contains__)
        exact = {each.id for each in users if each.confidence == "exact"}
        ids = dict.fromkeys(each.id for each in users)
        offers = [{"id": id_, "is_guess": id_ not in exact} for id_ in ids]
        return {"offers": offers, "notices": found.notices}


class Index(Call):
    def answer(self, project: Project) -> object:
        status = project.index()
        return {"files": status.files, "symbols": status.symbols}


class Notes(Call):
    def answer(self, project: Project) -> object:
        return project.notes()


class AddNote(Call):
    text: str
    topic: str = ""
    on: tuple[str, ...] = ()

    def answer(self, project: Project) -> object:
        return project.add_note(self.text, on=self.on, topic=self.topic)


CALLS: dict[str, type[Call]] = {
    "add": Add,
    "add-note": AddNote,
    "compact": Compact,
    "dependencies": Dependencies,
    "discover": Discover,
    "drop": Drop,
    "index": Index,
    "notes": Notes,
    "open": Open,
    "preview": Preview,
    "ranking": Ranking,
    "restore": Restore,
    "search": Search,
    "users": Users,
}
