"""What the page can ask for: each class is a request's body, and knows its answer."""

from contextlib import suppress

from msgspec import Struct

from context_aware import IdError, Project
from context_aware.model.results import DEFAULT_BUDGET, Mode
from context_aware.review import Review
from context_aware.web.views import SetView, Start, item_view, view_of

_HITS = 20
_USERS_BUDGET = 20_000  # a complete search of a large tree would hold up every other call


class PageCall(Struct, forbid_unknown_fields=True):
    def answer(self, project: Project) -> object:
        raise NotImplementedError


class OpenSet(PageCall):
    name: str

    def answer(self, project: Project) -> SetView:
        try:
            return view_of(project, project.sets.show(self.name))
        except IdError:
            return SetView(name=self.name)


class SetEdit(PageCall):
    """The revision is required, so that no edit can overwrite what its tab has not seen."""

    name: str
    revision: str


class DiscoverSet(SetEdit):
    start: Start
    budget: int = DEFAULT_BUDGET
    refine: bool = False

    def answer(self, project: Project) -> SetView:
        pack = project.discover(
            save=self.name,
            revision=self.revision,
            budget=self.budget,
            refine=self.refine,
            **self.start.options(),
        )
        return view_of(project, project.sets.show(self.name), pack)


class AddItem(SetEdit):
    id: str
    mode: Mode | None = None
    pinned: bool | None = None

    def answer(self, project: Project) -> SetView:
        edited = project.sets.add(
            self.name, self.id, mode=self.mode, pinned=self.pinned, revision=self.revision
        )
        return view_of(project, edited)


class DropItem(SetEdit):
    id: str

    def answer(self, project: Project) -> SetView:
        edited = project.sets.drop(self.name, self.id, revision=self.revision)
        # What a drop reports is no part of the text to copy.
        return view_of(project, project.sets.show(self.name) if edited.notices else edited)


class PutBack(SetEdit):
    id: str

    def answer(self, project: Project) -> SetView:
        return view_of(project, Review(project).put_back(self.name, self.revision, self.id))


class FollowItem(SetEdit):
    id: str
    successor: str

    def answer(self, project: Project) -> SetView:
        edited = Review(project).follow(self.name, self.revision, self.id, self.successor)
        return view_of(project, edited)


class ReviseSet(SetEdit):
    task: str | None = None
    budget: int | None = None

    def answer(self, project: Project) -> SetView:
        edited = Review(project).revise(self.name, self.revision, self.task, self.budget)
        return view_of(project, edited)


class ClearSet(SetEdit):
    def answer(self, project: Project) -> SetView:
        return view_of(project, Review(project).clear(self.name, self.revision))


class CompactSet(SetEdit):
    budget: int

    def answer(self, project: Project) -> SetView:
        project.sets.compact(self.name, self.budget, revision=self.revision)
        return view_of(project, project.sets.show(self.name))


class RestoreSet(SetEdit):
    """Undo, redo and saving under another name."""

    exported: str  # empty for the time before the set was made

    def answer(self, project: Project) -> SetView:
        if not self.exported:
            project.sets.delete(self.name, revision=self.revision)
            return SetView(name=self.name)
        restored = project.sets.restore(self.name, self.exported, revision=self.revision)
        return view_of(project, restored)


class ListDependencies(PageCall):
    name: str
    ids: list[str]

    def answer(self, project: Project) -> object:
        return project.sets.dependencies(self.name, self.ids)


class RankSymbols(PageCall):
    """For the runners-up of a set that was discovered earlier."""

    start: Start

    def answer(self, project: Project) -> object:
        return project.discover(self.start.task or None, trace=self.start.trace or None).symbols


class SearchCode(PageCall):
    text: str

    def answer(self, project: Project) -> object:
        return project.query(self.text, mode="list", limit=_HITS).items


class PreviewItem(PageCall):
    id: str
    name: str = ""  # of the set that it would join
    mode: Mode | None = None

    def answer(self, project: Project) -> object:
        return [item_view(item) for item in Review(project).preview(self.name, self.id, self.mode)]


class LocateLibraryItem(PageCall):
    id: str

    def answer(self, project: Project) -> object:
        return Review(project).library_file(self.id)


class ListUsers(PageCall):
    id: str

    def answer(self, project: Project) -> object:
        found = project.refs(self.id, budget=_USERS_BUDGET)
        tests = set(found.tests)
        users = sorted((*found.callers, *found.subtypes, *found.importers), key=tests.__contains__)
        exact = {each.id for each in users if each.confidence == "exact"}
        ids = dict.fromkeys(each.id for each in users)
        offers = [{"id": id_, "is_guess": id_ not in exact} for id_ in ids]
        mentioned = dict.fromkeys(each.id for each in found.mentions if each.id not in ids)
        offers += ({"id": id_, "is_guess": True, "is_mention": True} for id_ in mentioned)
        return {"offers": offers, "notices": found.notices}


class FindImpact(PageCall):
    base: str = ""

    def answer(self, project: Project) -> object:
        return project.impact(base=self.base or None)


class UpdateIndex(PageCall):
    def answer(self, project: Project) -> object:
        status = project.index()
        return {"files": status.files, "symbols": status.symbols}


class ListNotes(PageCall):
    def answer(self, project: Project) -> object:
        return project.notes()


class AddNote(PageCall):
    text: str
    topic: str = ""
    on: tuple[str, ...] = ()
    replaces: str = ""  # the id of the note that is being edited

    def answer(self, project: Project) -> object:
        note = project.add_note(self.text, on=self.on, topic=self.topic)
        if self.replaces not in ("", note.id):
            with suppress(IdError):  # it was deleted meanwhile
                project.delete_notes(self.replaces)
        return note


class DeleteNote(PageCall):
    id: str

    def answer(self, project: Project) -> None:
        project.delete_notes(self.id)


CALLS: dict[str, type[PageCall]] = {
    "add": AddItem,
    "add-note": AddNote,
    "clear": ClearSet,
    "compact": CompactSet,
    "delete-note": DeleteNote,
    "dependencies": ListDependencies,
    "discover": DiscoverSet,
    "drop": DropItem,
    "follow": FollowItem,
    "impact": FindImpact,
    "index": UpdateIndex,
    "locate": LocateLibraryItem,
    "notes": ListNotes,
    "open": OpenSet,
    "preview": PreviewItem,
    "put-back": PutBack,
    "ranking": RankSymbols,
    "restore": RestoreSet,
    "revise": ReviseSet,
    "search": SearchCode,
    "users": ListUsers,
}
