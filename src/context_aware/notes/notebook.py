"""What the `notes` commands do."""

from collections.abc import Sequence

from context_aware.errors import UsageError
from context_aware.model.results import Note
from context_aware.notes import storage
from context_aware.notes.bullets import Bullet
from context_aware.notes.search import matching
from context_aware.notes.ties import Ties

_LONGEST_NOTE, _LONGEST_TOPIC = 20_000, 200


def drafted(text: str, topic: str) -> Bullet:
    text, topic = _characters(text).strip(), _characters(topic).strip()
    if not text:
        raise UsageError("the note is empty; say what you found")
    if len(text) > _LONGEST_NOTE:
        raise UsageError(f"the note is over {_LONGEST_NOTE:,} characters long; shorten it")
    if len(topic) > _LONGEST_TOPIC or len(topic.splitlines()) > 1:
        raise UsageError(f"a topic is one line of at most {_LONGEST_TOPIC} characters; shorten it")
    return Bullet(text.replace("\r\n", "\n"), topic)


def _characters(given: str) -> str:
    """Under an ASCII locale, a shell's UTF-8 arrives as escaped bytes."""
    try:
        return given.encode(errors="surrogateescape").decode()
    except UnicodeError as error:
        raise UsageError("the note holds bytes that are not text; give it as UTF-8") from error


def tied(bullet: Bullet, ids: Sequence[str], ties: Ties) -> Bullet:
    return bullet._replace(ties=tuple(dict.fromkeys(map(ties.to, ids))))


def add(root: str, bullet: Bullet) -> Note:
    storage.add(root, bullet)
    on = tuple(tie.id for tie in bullet.ties)
    return Note(id=bullet.id, text=bullet.text, topic=bullet.topic, on=on)


def listed(root: str, query: str | None, ties: Ties) -> tuple[Note, ...]:
    bullets = storage.read(root).bullets
    return tuple(map(ties.checked, bullets if query is None else matching(bullets, query)))
