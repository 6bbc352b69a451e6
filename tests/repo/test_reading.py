"""Files as people save them, and files that are not worth reading."""

import pytest
from support import ids, repository, write

from context_aware import ContextAwareError, Project

SOURCES = {
    "shop.py": '# Café\n\nclass Shop:\n    def price(self):\n        return "déjà 5 €"\n',
    "Shop.java": '// Café\n\nclass Shop {\n  String price() {\n    return "déjà 5 €"; }\n}\n',
}
SAVED = {
    "clean": str.encode,
    "arrow": lambda text: text.replace("Café", "→ 🎉 𝒳").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16le": lambda text: ("\ufeff" + text).replace("\n", "\r\n").encode("utf-16-le"),
    "utf16be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "windows": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "formfeed": lambda text: text.replace("\n\n", "\n\f\n").encode(),
    "separators": lambda text: text.replace("Café", "a\u2028b\x85c\x0bd\x1ce").encode(),
    "unended": lambda text: text.rstrip().encode(),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    files = {f"{how}/{name}": SAVED[how](SOURCES[name]) for how in SAVED for name in SOURCES}
    return Project(write(tmp_path_factory.mktemp("saved"), files))


def problems(project):
    return {each.path: each.reason for each in project.status().skipped}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("how", SAVED)
def test_the_same_symbols_lines_and_text_as_the_clean_file(saved, how, name):
    lines = SOURCES[name].splitlines()
    (item,) = saved.retrieve(f"function:{how}/{name}:Shop.price").items
    assert (item.start_line, item.end_line, item.text) == (4, 5, "\n".join(lines[3:5]))
    assert saved.retrieve(f"{how}/{name}:5").items[0].text == lines[4]
    assert ids(saved.query("déjà", path=f"{how}/{name}")) == [item.id]
    assert ids(saved.query('€";? ?}?$', regex=True, path=f"{how}/{name}")) == [item.id]


def test_only_a_guessed_encoding_is_reported(saved):
    reason = "not UTF-8, so read as Windows-1252, which is a guess"
    assert problems(saved) == {f"windows/{name}": reason for name in SOURCES}


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis"])
def test_each_item_says_that_its_encoding_is_a_guess(tmp_path, encoding):
    code = f"# coding: {encoding}\ndef title():\n    return 1  # 表示\n".encode(encoding)
    installed = {".venv/pyvenv.cfg": "", ".venv/lib/python3.12/site-packages/lib.py": code}
    root = repository(tmp_path, {"a.py": code, ".gitignore": ".venv"})
    project = Project(write(root, {"a.py": code.replace(b"1 ", b"2 "), "new.py": code} | installed))
    replies = [project.retrieve(each) for each in ("a.py", "a.py:title", "@lib/lib.py:title")]
    replies += [project.query("return 2", regex=True), project.discover(diff=True)]
    for reply in replies:
        assert all("which is a guess" in item.remark for item in reply.items if item.path)
        assert "which is a guess" in reply.render("brief")
    assert {"diff:a.py", "file:new.py"} <= set(ids(replies[-1]))


def test_a_byte_order_mark_is_not_served(saved):
    assert saved.retrieve("bom/shop.py:1").items[0].text == "# Café"


def test_broken_files_keep_their_other_definitions(make):
    python = "def before(): ...\n\n{}\n\ndef after(): ...\n"
    java = "class A {{\n  void before() {{}}\n{}\n  void after() {{}}\n}}\n"
    conflict = "<<<<<<< HEAD\n{0}\n=======\n{0}\n>>>>>>> topic"
    files = {
        "error.py": python.format("def broken(:\n    x = [1,"),
        "conflict.py": python.format(conflict.format("x = 1")),
        "Error.java": java.format("  void broken() { call(1, ; }"),
        "Conflict.java": java.format(conflict.format("  int x;")),
    }
    project = make(files)
    for name in ("before", "after"):
        assert {item.path for item in project.query(name, type="function").items} == set(files)
    assert problems(project).keys() == files.keys()
    assert problems(project)["conflict.py"] == "parsed in part: conflict markers at line 3"


def test_deep_nesting(make):
    deep = "(" * 2000 + "1" + ")" * 2000
    project = make(
        {
            "deep.py": f"def deep():\n    return {deep}\ndef after(): ...\n",
            "chain.py": f"def chain(a):\n    return a{'.b()' * 2000}\ndef after(): ...\n",
            "Deep.java": f"class Deep {{ int deep() {{ return {deep}; }}\n void after() {{}} }}",
            "open.py": "def after(): ...\nx = " + "[" * 2000,
        }
    )
    assert len(project.query("after", type="function").items) == 4
    assert len(project.retrieve(".").items) == 4
    assert problems(project).keys() == {"open.py"}


def test_files_that_are_listed_by_path_only(make):
    cases = {
        "bundle.js": ("needle();" * 350_000, "larger than 2 MiB"),
        "huge.py": ("needle", "larger than 2 MiB"),
        "dense.js": ("needle();" * 2000, "minified"),
        "app.min.js": ("needle", "minified"),
        "uv.lock": ("needle", "lock file"),
        "package-lock.json": ("needle", "lock file"),
        "de/django.po": ("needle", "translation catalogue"),
        "logo.png": ("needle", "binary"),
        "blob.py": (b"needle\0\1\2", "binary"),
        "half.py": ("needle".encode("utf-16")[:-1], "not text"),
    }
    project = make({path: content for path, (content, _) in cases.items()})
    with open(project.root / "huge.py", "ab") as file:
        file.truncate(50 * 2**20)
    reasons = problems(project)
    assert ids(project.query("needle")) == ids(project.query("needle", regex=True)) == []
    for path, (_, reason) in cases.items():
        assert reasons[path].startswith(reason)
        item = project.query(path).items[0]
        assert (item.path, item.text) == (path, "")
        assert reason in item.remark
    with pytest.raises(ContextAwareError, match="larger than 2 MiB"):
        project.retrieve("function:huge.py:needle")


def test_empty_files(make):
    project = make({"a.py": "", "B.java": "", "c.txt": "\n", "d.py": b"\xef\xbb\xbf"})
    assert [item.text for item in project.retrieve(".").items] == [""] * 4
    assert problems(project) == {}
