"""What the readers give to the resolver and the libraries. The map's tests cover the summaries."""

import pytest

from context_aware.manifests import cargo, go, jsonc, npm, read_manifest


def test_go_mod():
    found = go.parse(
        'module "a/b" // why\r\ngo 1.21\r\nrequire (\r\n\tc/d v1.0.0 // indirect\r\n)\r\n'
        "replace(\n\tc/d v1.0.0 => ../d\n\te/f => g/h v2.0.0\n)\nexclude i/j v1.0.0\n"
    )
    assert (found.module, found.go, found.required) == ("a/b", "1.21", {"c/d": "v1.0.0"})
    assert found.indirect == {"c/d"}
    assert found.replaced == {"c/d v1.0.0": ["../d"], "e/f": ["g/h", "v2.0.0"]}


def test_a_cargo_dependency_inherits_from_the_workspace():
    shared = cargo.parse('[workspace.dependencies]\na-b = { package = "c" }\n').workspace
    found = cargo.parse("[target.unix.dev-dependencies]\na-b.workspace = true\n")
    assert found.declared(shared.dependencies) == {"a_b": {"package": "c", "workspace": True}}


def test_exports_follow_the_given_conditions_or_else_the_file():
    package = jsonc.read_object(
        '{"exports": {"./*": {"browser": "b/*", /* why */ "default": "d//*", "types": "t/*",}}}'
    )
    assert npm.exported(package, "x") == ["b/x", "d//x", "t/x"]
    assert npm.exported(package, "x", ("types", "default")) == ["t/x", "d//x"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "a-b==1 \\\n  --hash=sha256:00\n"),
        ("requirements.txt", "a-b[c]>=1 ; os_name == 'nt' --hash=sha256:00  # why\n"),
        ("setup.py", "setup(install_requires=base() + ['a-b>=1'])"),
        ("pyproject.toml", "[tool.uv]\ndev-dependencies = ['a-b']\n"),
        ("Pipfile", "[packages]\na-b = '*'\n"),
        ("go.mod", "module m\nrequire a-b v1.0.0 // indirect\n"),
    ],
)
def test_what_is_required(name, text):
    assert read_manifest(name, text).required == ["a-b"]


def test_an_invalid_requirement_is_counted():
    manifest = read_manifest("pyproject.toml", "[project]\ndependencies = ['a', 'b=1']\n")
    assert manifest.dependencies == ["a"]
    assert manifest.remark == "invalid requirements are not read: 1"
