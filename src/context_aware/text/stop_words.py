"""The English words that say nothing about a topic."""

from context_aware.text.terms import terms

_STOP_WORDS = """
    a about after again also am an and any are as at be because been before being both but by can
    could did do does doesn doing don each for from had has have having he here how however i if
    in into is isn it its just ll may me might more most much must my no nor not of on once only
    or other our out over please re s same she should so some such t than thanks that the their
    them then there these they this those through to too until up us ve very was we were what when
    where which while who why will with would you your
"""
STOP_TERMS = frozenset(terms(_STOP_WORDS))


def content_terms(found: list[str]) -> list[str]:
    """Without the words that any sentence has, unless there is nothing else."""
    return [term for term in found if term not in STOP_TERMS] or found
