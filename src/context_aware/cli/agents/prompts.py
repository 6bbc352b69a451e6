"""Tells a prompt that is worth a search from a command or a reply in a conversation."""

import re

_FEWEST_TELLING_WORDS = 3

# A slash command (but not a path), a shell line, or a client's own message in a tag.
_COMMAND = re.compile(r"\s*(/[\w:.-]+(\s|$)|!|<[a-z]+[-_][a-z_-]+[\s>])")
# As in `x`, url_for, getUser, app.run and save().
_CODE = re.compile(r"`[^`\s]|[^\W_]_+[^\W_]|[a-z]{2}[A-Z]|\w\w\.[A-Za-z]{2}|\w\(\)")
# Chinese and Japanese have no spaces, so three characters count as a word.
_WORD = re.compile(r"[\u3040-\u9fff]{3}|[^\W\d\u3040-\u9fff]{2,}")
_SMALL_TALK = """
about actually add again agree agreed ahead all already also am an and another answer any anything
apply approach are as at back be before better both branch broken but by can carry change changes
check code commit committed continue correct could did didn diff do does doesn doing don done else
error everything explain fail failed failing fails far fine finish first fix fixed for from get give
go going good got great had happened has have hello help here hi how idea if implement in instead is
isn issue it its just keep last left let lgtm like ll look looks main make makes me mean merge mind
more much my need never next nice no nope not now of off ok okay on once one open option or other
our out pass perfect plan please pr previous problem proceed pull push re ready really rebase rest
retry revert review right run said same second see sense should show so some sorry sounds start step
still stop summarise summarize summary sure tell test tests than thank thanks that the them then
there these they thing things think third this those to too try two undo up us use ve wait want was
way we well were what when where which why will with work worked working works would write wrong
yeah yep yes yet you your
"""
_UNTELLING = frozenset(_SMALL_TALK.split())


def is_task(prompt: str) -> bool:
    if _COMMAND.match(prompt):
        return False
    if _CODE.search(prompt):
        return True
    return len({*_WORD.findall(prompt.lower())} - _UNTELLING) >= _FEWEST_TELLING_WORDS
