"""The kinds of file that a task may be about, and the words by which it asks for each."""

import re
from enum import StrEnum

from context_aware.model.facts import Role
from context_aware.search.ranking.task import Task
from context_aware.text.terms import terms


class Kind(StrEnum):
    SOURCE = "source"
    MARKUP = "a template or style"
    BUILD = "a build file"
    DATA = "data"
    TEST = "a test"
    DOCUMENT = "a document"
    EXAMPLE = "an example"
    COPY = "generated or vendored"


_OF_ROLE = {
    Role.TEST: Kind.TEST,
    Role.TEST_SUPPORT: Kind.TEST,
    Role.EXAMPLE: Kind.EXAMPLE,
    Role.VENDORED: Kind.COPY,
    Role.GENERATED: Kind.COPY,
    Role.LISTED: Kind.COPY,
}
_SUFFIXES = """.html .htm .erb .haml .slim .jinja .jinja2 .j2 .twig .hbs .mustache .ejs .pug .liquid
    .tmpl .gohtml .tpl .cshtml .razor .heex .blade.php .xaml .css .scss .sass .less .pcss"""
_MARKUP = tuple(_SUFFIXES.split())
_BUILD = r"""(?x) ^\.(?:github/(?:workflows|actions)|circleci|devcontainer)/ | ^\.[^/]+$
    | (?:^|/) (?: [\w.-]*(?:[Dd]ockerfile|[Mm]akefile|compose\.ya?ml)[\w.-]* | Gemfile | Pipfile
      | package\.json | composer\.json | go\.mod | pom\.xml | setup\.(?:py|cfg) | tox\.ini
      | CMakeLists\.txt | Package\.swift | (?:requirements|tsconfig)[\w.-]*\.(?:txt|in|json) ) $
    | \.(?:toml|gradle|gradle\.kts|csproj|props|gemspec|cmake|mk|pbxproj|xcconfig)$"""
_MIGRATION = r"/migrat\w+/(?:versions/)?V?\d[^/]*$"  # a change adds one, and leaves the old ones
_WORDS = {
    Kind.MARKUP: "template css html style layout ui page button icon color margin padding align"
    " font mobile dark theme modal dialog",
    Kind.BUILD: "build ci workflow docker dockerfile makefile cmake gradle dependency deps bump"
    " upgrade pin packaging toml",
    Kind.DATA: "yaml yml json xml sql schema migration config translation locale i18n",
    Kind.TEST: "test flaky spec e2e coverage tst",
    Kind.DOCUMENT: "doc documentation readme changelog tutorial typo guide",
    Kind.EXAMPLE: "example benchmark demo",
    Kind.COPY: "vendored",
}


def kind_of(path: str, role: Role) -> Kind:
    if role in _OF_ROLE:
        return _OF_ROLE[role]
    if role is Role.DOCS:
        return Kind.BUILD if path.endswith(".txt") and _is_build(path) else Kind.DOCUMENT
    if "/migrat" in path and re.search(_MIGRATION, path):
        return Kind.COPY
    if path.endswith(_MARKUP):
        return Kind.MARKUP
    if role is Role.SOURCE:
        return Kind.BUILD if path.endswith(("setup.py", "Package.swift", ".kts")) else Kind.SOURCE
    return Kind.BUILD if _is_build(path) else Kind.DATA


def asked_kinds(task: Task) -> dict[Kind, float]:
    """A word counts for more in a short title, and at its start, as in "docs: ..."."""
    title, found = list(task.views["title"]), {}
    for kind, words in _WORDS.items():
        if places := [title.index(term) for term in terms(words) if term in title]:
            found[kind] = 1 if min(places) < 2 else min(3 / len(title), 1) ** 0.5 * 0.7
    return found


def _is_build(path: str) -> bool:
    return bool(re.search(_BUILD, path))
