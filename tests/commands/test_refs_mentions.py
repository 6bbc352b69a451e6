"""`refs` leaves no line with a symbol's name unaccounted for."""

import random
import re

import pytest
from support import write

from context_aware import Project


def places(entries):
    return {(each.path, each.line) for each in entries}


def verdicts(project, id_, name):
    """For each line with the name: how the reply has it. `elsewhere` must count the rest."""
    reply = project.refs(id_)
    found = {(each.path, each.line): "mention" for each in reply.mentions}
    found |= dict.fromkeys(places((*reply.callers, *reply.importers)), "linked")
    found |= dict.fromkeys(places(reply.definitions), "definition")
    word, lines = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)"), {}
    for item in project.retrieve(".").items:
        for number, line in enumerate(item.text.split("\n"), 1):
            if word.search(line):
                lines[item.path, number] = found.get((item.path, number), "elsewhere"), line
    assert sum(verdict == "elsewhere" for verdict, _ in lines.values()) == reply.elsewhere
    return lines


def check(project, id_, name):
    """A line ends in what it should be: `=linked`. `=kept` is linked or a mention."""
    wrong = []
    for place, (verdict, line) in verdicts(project, id_, name).items():
        wanted = re.search(r"=(\w+)\W*$", line)[1]
        if verdict not in (("linked", "mention") if wanted == "kept" else (wanted,)):
            wrong.append(f"{place}: {verdict}: {line}")
    assert not wrong, "\n".join(wrong)


PYTHON = """
    --- store.py
    class Disk:
        def save(self): ...  # =definition
        def close(self):
            self.save()  # =linked
    class Tape:
        def save(self): ...  # =elsewhere
    --- app.py
    import boto3
    from store import Disk, Tape
    def known(disk: Disk, tape: Tape):
        disk.save()  # =linked
        tape.save()  # =elsewhere
        tape.save(); boto3.client().save()  # =mention
        tape.save()  # and save it =mention
    def unknown(thing):
        getattr(thing, "save")()  # =mention
        boto3.resource().save()  # =mention
        thing.save()  # =kept
        print(thing.save)  # =kept
    def local(save):  # =elsewhere
        if save:  # =elsewhere
            unknown(save=1)  # =mention
    def held(thing):
        save = thing.save  # =kept
        save()  # =kept
    --- settings.yaml
    save: true  # =mention
    --- notes.md
    Call `save` last. =mention
    """

TYPESCRIPT = """
    --- store.ts
    export function save() {}  // =definition
    export class Tape { save() {} }  // =elsewhere
    --- index.ts
    export { save as keep } from "./store";  // =linked
    --- app.ts
    import {
      Tape,
      save,  // =linked
    } from "./store";
    import { hook } from "library";
    export function run(tape: Tape) {
      save();  // =linked
      tape.save();  // =elsewhere
      hook().save();  // =mention
    }
    export function unpacked() {
      const { save } = hook();  // =mention
      save();  // =mention
    }
    --- page.ts
    import { hook } from "library";
    const { save } = hook();  // =mention
    export const go = () => save();  // =mention
    """

RUBY = """
    --- disk.rb
    class Disk
      def save; end  # =definition
    end
    --- tape.rb
    class Tape
      def save; end  # =elsewhere
      def close = save  # =elsewhere
    end
    --- shelf.rb
    class Shelf
      delegate :save, to: :item  # =kept
      def store(item) = item.send(:save)  # =kept
    end
    """

GO = """
    --- go.mod
    module shop
    --- a.go
    package shop
    import "os"
    type Disk struct{ Size int }  // =definition
    type Tape struct{ Size int }  // =elsewhere
    func sum(d Disk, t Tape, f os.FileInfo) int {
        d.Size = 1  // =linked
        t.Size = 2  // =elsewhere
        _ = Disk{Size: 3}  // =kept
        return int(f.Size())  // =mention
    }
    """

GLOBALS = """
    --- a.py
    count = 0  # =definition
    def bump():
        global count  # =kept
        count += 1  # =kept
    def reset():
        global count  # =kept
        count = 0  # =kept
    def own():
        count = 1  # =elsewhere
        return count  # =elsewhere
    """

FIELDS = """
    --- Cart.java
    class Cart {
        int total;  // =definition
        void clear() {
            total = 0;  // =linked
        }
        void set(int total) {  // =elsewhere
            this.total = total;  // =linked
        }
    }
    """

PROTOTYPES = """
    --- a.h
    int area(int side);  /* =definition */
    --- a.c
    #include "a.h"
    int area(int side) { return side * side; }  /* =definition */
    --- b.c
    #include "a.h"
    #define TWICE(x) (2 * area(x))  /* =kept */
    int main(void) { return area(2); }  /* =linked */
    """


@pytest.mark.parametrize(
    ("files", "id_", "name"),
    [
        (PYTHON, "Disk.save", "save"),
        (TYPESCRIPT, "function:store.ts:save", "save"),
        (RUBY, "Disk.save", "save"),
        (GO, "Disk.Size", "Size"),
        (GLOBALS, "variable:a.py:count", "count"),
        (FIELDS, "Cart.total", "total"),
        (PROTOTYPES, "function:a.c:area", "area"),
    ],
    ids=["python", "typescript", "ruby", "go", "globals", "fields", "prototypes"],
)
def test_only_a_proof_takes_a_line_off_the_lists(make, files, id_, name):
    check(make(files), id_, name)


# For each language: how a class defines `{m}`, a function, and a typed parameter `x`.
_SHAPES = {
    "py": ("class {c}:\n    def {m}(self): ...\n", "def f{n}(x: {c}, y):\n    {body}  # {mark}\n"),
    "ts": (
        "class {c} {{ {m}() {{}} }}\n",
        "function f{n}(x: {c}, y) {{\n  {body}; // {mark}\n}}\n",
    ),
    "java": (
        "class {c} {{ void {m}() {{}} }}\n",
        "class F{n} {{ void f({c} x, Lib y) {{\n  {body}; // {mark}\n}} }}\n",
    ),
    "kt": (
        "class {c} {{\n  fun {m}() {{}}\n}}\n",
        "fun f{n}(x: {c}, y: Lib) {{\n  {body} // {mark}\n}}\n",
    ),
    "cs": (
        "class {c} {{ public void {m}() {{}} }}\n",
        "class F{n} {{ void F({c} x, Lib y) {{\n  {body}; // {mark}\n}} }}\n",
    ),
    "go": (
        "type {c} struct{{}}\nfunc (r {c}) {m}() {{}}\n",
        "func f{n}(x {c}, y lib.T) {{\n  {body} // {mark}\n}}\n",
    ),
    "swift": (
        "class {c} {{ func {m}() {{}} }}\n",
        "func f{n}(x: {c}, y: Lib) {{\n  {body} // {mark}\n}}\n",
    ),
}
_BODIES = ("x.{m}()", "y.{m}()", 'log("é {m}")', "log(x.{m}(), y.{m}())", "y.get().{m}()")


@pytest.mark.parametrize("seed", range(3))
def test_random_projects_have_no_line_unaccounted_for(tmp_path, seed):
    """Only `x.m()` on the other class can be proven to mean something else."""
    pick, names, files = random.Random(seed).choice, ("pack", "ship_out", "wägen"), {}
    for suffix, (definition, function) in _SHAPES.items():
        name = pick(names)
        text = "package a\n" * (suffix == "go")
        text += "".join(definition.format(c=c, m=name) for c in ("Ours", "Theirs"))
        for n in range(10):
            c, body = pick(("Ours", "Theirs")), pick(_BODIES)
            mark = c if body == _BODIES[0] else "unknown"
            text += function.format(n=n, c=c, body=body.format(m=name), mark=mark)
        text = text.replace("\n", pick(("\n", "\r\n")))
        files[f"{suffix}/a.{suffix}"] = text.encode(pick(("utf-8", "utf-8-sig", "utf-16"))), name
    texts = {path: text for path, (text, _) in files.items()}
    texts |= {f"page.{each}": " ".join(names) + "\n" for each in ("html", "md", "sh")}
    with Project(write(tmp_path, texts)) as project:
        for path, (_, name) in files.items():
            for (other, _), (verdict, line) in verdicts(
                project, f"{path}:Ours.{name}", name
            ).items():
                mark = line.split()[-1]
                if other == path and mark in ("Ours", "Theirs"):
                    assert verdict == ("linked" if mark == "Ours" else "elsewhere"), line
                elif mark == "unknown" or other.startswith("page"):
                    assert verdict in ("linked", "mention"), line


def test_a_long_chain_of_renamed_exports_is_followed(make):
    files = {
        f"m{n}.ts": f'export {{ f{n - 1} as f{n} }} from "./m{n - 1}";\n' for n in range(1, 61)
    }
    files["m0.ts"] = "export function f0() {}\n"
    files["z.ts"] = 'import { f60 } from "./m60";\nf60();\nglobalThis["f60"]();\n// f60\n'
    reply = make(files).refs("m0.ts:f0")
    assert (places(reply.callers), places(reply.mentions)) == ({("z.ts", 2)}, {("z.ts", 3)})


def test_a_variable_that_holds_a_function_is_followed(make):
    project = make(
        """
        --- lib.py
        def work(): ...
        toil = work
        --- app.py
        from lib import toil
        def a():
            toil()
        --- other.py
        import lib
        def b():
            job = lib.work
            job()
        """
    )
    calls = [each for each in project.refs("work").callers if each.kind == "call"]
    assert places(calls) == {("app.py", 3), ("other.py", 4)}


def test_the_mentions_of_a_file_are_those_of_its_name_and_its_module(make):
    project = make(
        {
            "shop/tasks.py": "def run(): ...\n",
            "settings.py": 'JOBS = ["shop.tasks"]\ntasks = 1\n',
            "views.py": 'import shop.tasks\nrender("cart.txt")\n',
            "cart.txt": "Hello\n",
        }
    )
    assert places(project.refs("shop/tasks.py").mentions) == {("settings.py", 1)}
    assert places(project.refs("cart.txt").mentions) == {("views.py", 2)}


@pytest.mark.parametrize("format", ["xml", "markdown", "brief"])
@pytest.mark.parametrize("leftover", ["", "{{ work }}", "# work"])
def test_none_is_said_only_when_nothing_is_left_over(make, format, leftover):
    path = "b.py" if "#" in leftover else "b.txt"
    project = make({"a.py": "def work(): ...\n", path: leftover + "\n"})
    assert ("None found" in project.refs("work", format=format).render(format)) == (not leftover)
    for reply in (
        project.retrieve("work", format=format),
        project.query("work", callers=True, format=format),
        project.discover("`work` is slow", callers=True, format=format),
    ):
        (item,) = (each for each in reply.items if each.name == "work")
        assert (item.callers, item.has_more_callers) == ((), bool(leftover))


def test_the_uses_of_an_override_are_counted(make):
    source = "class A:\n    def go(self): ...\nclass B(A):\n    def go(self): ...\nB().go()\n"
    (notice,) = make({"a.py": source}).refs("A.go").notices
    assert "overrides" in notice and notice.endswith(": 1.")
