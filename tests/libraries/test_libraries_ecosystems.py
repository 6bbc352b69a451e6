"""Each ecosystem's libraries, laid out as its tools leave them."""

import zipfile

import pytest
from support import write

from context_aware import IdError


@pytest.fixture(autouse=True)
def own_tools(own_home, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(own_home / "jdk"))
    monkeypatch.setenv("GOROOT", str(own_home / "goroot"))
    for name in ("GOPATH", "GOMODCACHE", "CARGO_HOME", "RUSTUP_HOME", "GRADLE_USER_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("RUSTUP_TOOLCHAIN", raising=False)


def uses(project, id_):
    """The item, and the library of each of its dependencies, all of which must be retrievable."""
    (item,) = project.retrieve(id_).items
    return item, {each: project.retrieve(each).items[0].library for each in item.dependencies}


def archive(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as opened:
        for name, text in files.items():
            opened.writestr(name, text)


def pom(body, *dependencies):
    tags = ("groupId", "artifactId", "version", "scope")
    entries = (
        "".join(f"<{tag}>{text}</{tag}>" for tag, text in zip(tags, each.split(":"), strict=False))
        for each in dependencies
    )
    listed = "".join(f"<dependency>{each}</dependency>" for each in entries)
    body = body.replace("...", f"<dependencies>{listed}</dependencies>")
    return f'<project xmlns="http://maven.apache.org/POM/4.0.0">{body}</project>'


def test_node_modules_give_declarations_first(make):
    project = make("""
        --- .gitignore
        node_modules
        --- app.ts
        import { Client } from "@acme/typed";
        import { parse } from "@acme/typed/extra";
        import { route } from "untyped";
        import pad from "plain";
        import { gone } from "absent";
        import { readFile } from "node:fs";
        import { own } from "@/alias";
        export function main() { new Client().send(); parse(); route(); pad(); gone(); readFile(); own(); }
        --- node_modules/@acme/typed/package.json
        {"version": "1.2.0", "exports": {".": {"default": "./lib/index.js"}, "./*": "./lib/*.js"}}
        --- node_modules/@acme/typed/lib/index.js
        export * from "./client.js";
        --- node_modules/@acme/typed/lib/index.d.ts
        export * from "./client.js";
        --- node_modules/@acme/typed/lib/client.js
        export class Client { send() {} }
        --- node_modules/@acme/typed/lib/client.d.ts
        export declare class Client { send(): void; }
        --- node_modules/@acme/typed/lib/extra.d.ts
        export declare function parse(): void;
        --- node_modules/untyped/index.js
        exports.route = function () {};
        --- node_modules/@types/untyped/package.json
        {"version": "4.0.0"}
        --- node_modules/@types/untyped/index.d.ts
        declare namespace u { function route(path?: string): void; }
        export = u;
        --- node_modules/@types/node/package.json
        {"version": "22.0.0"}
        --- node_modules/@types/node/fs.d.ts
        declare module "fs" { export function readFile(): void; }
        --- node_modules/plain/package.json
        {"version": "0.1.0", "main": "pad"}
        --- node_modules/plain/pad.js
        function pad(text) {}
        module.exports = pad;
    """)  # noqa: E501
    item, libraries = uses(project, "main")
    assert libraries == {
        "class:@acme/typed/lib/client.d.ts:Client": "@acme/typed 1.2.0",
        "function:@acme/typed/lib/client.d.ts:Client.send": "@acme/typed 1.2.0",
        "function:@acme/typed/lib/extra.d.ts:parse": "@acme/typed 1.2.0",
        "function:@types/untyped/index.d.ts:u.route": "@types/untyped 4.0.0",
        "function:@plain/pad.js:pad": "plain 0.1.0",
        "function:@types/node/fs.d.ts:readFile": "@types/node 22.0.0",
    }
    assert item.missing == ("absent.gone",)
    assert "send() {}" in project.retrieve("@acme/typed/lib/client.js").items[0].text


def test_each_workspace_gets_its_own_version(make, tmp_path):
    code = 'import { f } from "lib";\nexport function main() { f(); }\n'
    project = make({".gitignore": "node_modules", "a.ts": code, "old/a.ts": code})
    write(project.root, {"old/package.json": "{}"})
    for folder, version in ((project.root, "2.0.0"), (project.root / "old", "1.0.0")):
        real = write(
            project.root / f"node_modules/.pnpm/lib@{version}/node_modules/lib",
            {"package.json": f'{{"version": "{version}"}}', "index.d.ts": "export function f();"},
        )
        (folder / "node_modules").mkdir(exist_ok=True)
        (folder / "node_modules/lib").symlink_to(real)
    assert uses(project, "function:a.ts:main")[1] == {"function:@lib/index.d.ts:f": "lib 2.0.0"}
    assert uses(project, "old/a.ts:main")[1] == {"function:@lib@1.0.0/index.d.ts:f": "lib 1.0.0"}

    (project.root / "node_modules/out").symlink_to(write(tmp_path / "private", {"index.js": "1"}))
    with pytest.raises(IdError):
        project.retrieve("@out/index.js")


JAVA = """
package shop;
import java.time.*;
import org.acme.Client;
import org.closed.Engine;
import org.absent.Thing;
class App { void run(Client client) { client.send(1); Duration.parse(""); Engine.start(); Thing.go(); } }
"""  # noqa: E501
CLIENT = {
    "org/acme/Client.java": "package org.acme; import org.base.Base; class Client extends Base {}"
}
BASE = {"org/base/Base.java": "package org.base; class Base { void send(int n) {} void send() {} }"}


def test_maven_source_jars_and_the_jdk(make, own_home):
    managed = "<dependencyManagement>...</dependencyManagement>"
    parent = "<artifactId>top</artifactId><properties><acme>1.0</acme></properties>"
    project = make(
        {
            "pom.xml": pom(parent + managed, "org.acme:bom:${acme}:import"),
            "app/pom.xml": pom(
                "<parent><artifactId>top</artifactId></parent>...",
                *("org.acme:client", "org.closed:engine:3", "org.absent:thing:1"),
            ),
            "app/App.java": JAVA,
        }
    )
    store = write(
        own_home / ".m2/repository/org",
        {
            "acme/bom/1.0/bom-1.0.pom": pom(managed, "org.acme:client:1.5"),
            "acme/client/1.5/client-1.5.pom": pom("...", "org.base:base:7"),
        },
    )
    for version in ("1.5", "9.9"):
        archive(store / f"acme/client/{version}/client-{version}-sources.jar", CLIENT)
    archive(store / "base/base/7/base-7-sources.jar", BASE | {"../Out.java": "class Out {}"})
    archive(store / "closed/engine/3/engine-3.jar", {"org/closed/Engine.class": ""})
    write(own_home / "jdk", {"release": 'JAVA_VERSION="21.0.1"'})
    assert "Duration.parse" in uses(project, "App.run")[0].external

    duration = "package java.time; class Duration { static Duration parse(String s) {} }"
    archive(own_home / "jdk/lib/src.zip", {"java.base/java/time/Duration.java": duration})
    item, libraries = uses(project, "App.run")
    assert libraries == {
        "class:@client/org/acme/Client.java:Client": "org.acme:client 1.5",
        "function:@base/org/base/Base.java:Base.send": "org.base:base 7",
        "function:@java.base/java/time/Duration.java:Duration.parse": "JDK 21.0.1",
    }
    assert item.missing == ("org.absent.Thing.go",)
    assert item.without_source == ("org.closed.Engine.start",)
    overload = project.retrieve("function:@base/org/base/Base.java:Base.send(int)")
    assert [each.name for each in overload.items] == ["Base.send"]
    with pytest.raises(IdError):
        project.retrieve("@base/../Out.java")


def test_gradle_takes_the_highest_version_and_admits_a_guess(make, own_home):
    project = make(
        {
            "App.java": JAVA,
            "build.gradle.kts": 'dependencies { api("org.base:base:$low"); api("org.absent:thing:1") }',  # noqa: E501
            "gradle.properties": "low=6\n",
            "gradle/libs.versions.toml": '[libraries]\nclient = { module = "org.acme:client" }',
        }
    )
    store = own_home / ".gradle/caches/modules-2/files-2.1"
    write(store, {"org.acme/client/1.5/a1/client-1.5.pom": pom("...", "org.base:base:7")})
    archive(store / "org.acme/client/1.5/b2/client-1.5-sources.jar", CLIENT)
    write(store, {"org.acme/client/1.5/c3/client-1.5.jar": "damaged"})
    for version in "678":
        archive(store / f"org.base/base/{version}/d4/base-{version}-sources.jar", BASE)
    item, libraries = uses(project, "App.run")
    assert list(libraries.values()) == [
        "org.acme:client 1.5 (a guess: the newest one installed)",
        "org.base:base 7",
    ]
    assert item.missing == ("org.absent.Thing.go",)


def test_the_go_module_cache_and_goroot(make, own_home):
    project = make("""
        --- go.mod
        module example.com/shop
        go 1.21
        require (
            github.com/Acme/kit/v2 v2.1.0
            example.org/absent v1.0.0 // indirect
        )
        replace github.com/Acme/kit/v2 => github.com/Acme/kit/v2 v2.2.0
        --- main.go
        package main
        import ("net/url"; "github.com/Acme/kit/v2/db"; "example.org/absent")
        func main() { c := db.Open(); c.Close(); url.Parse(""); absent.Call() }
    """)
    for version in ("v2.1.0", "v2.2.0"):
        write(
            own_home / f"go/pkg/mod/github.com/!acme/kit/v2@{version}/db",
            {
                "db.go": "package db\ntype Conn struct{}\nfunc Open() *Conn { return nil }\n",
                "close.go": "package db\nfunc (c *Conn) Close() {}\n",
                "gen.go": "//go:build ignore\npackage main\nfunc Open() {}\n",
                "db_plan9.go": "package db\nfunc Open() {}\n",
            },
        )
    url = "package url\nfunc Parse(s string) {}\n"
    write(own_home / "goroot", {"VERSION": "go1.22.1\ntime x", "src/net/url/url.go": url})
    item, libraries = uses(project, "main.go:main")
    assert libraries == {
        "function:@github.com/Acme/kit/v2/db/db.go:Open": "github.com/Acme/kit/v2 v2.2.0",
        "function:@github.com/Acme/kit/v2/db/close.go:Conn.Close": "github.com/Acme/kit/v2 v2.2.0",
        "function:@net/url/url.go:Parse": "Go 1.22.1",
    }
    assert item.missing == ("example.org/absent.Call",)
    conn = project.retrieve("@github.com/Acme/kit/v2/db/db.go:Conn", mode="skeleton")
    assert "Close()" in conn.items[0].text


def test_the_cargo_registry(make, own_home):
    project = make("""
        --- Cargo.toml
        [package]
        name = "shop"
        [dependencies]
        kit = { package = "acme-kit", version = "1" }
        absent = "1"
        --- Cargo.lock
        package = [
          { name = "shop", version = "0.1.0", dependencies = ["acme-kit 1.4.0", "absent"] },
          { name = "acme-kit", version = "0.9.0", source = "registry+x" },
          { name = "acme-kit", version = "1.4.0", source = "registry+x" },
          { name = "absent", version = "1.0.0", source = "registry+x" },
        ]
        --- src/main.rs
        use kit::Pool;
        fn main() { Pool::new(); kit::query!(); absent::call(); std::fs::read("a"); }
    """)
    for version in ("0.9.0", "1.4.0"):
        write(
            own_home / f".cargo/registry/src/index.crates.io-1/acme-kit-{version}",
            {
                "Cargo.toml": '[package]\nname = "acme-kit"',
                "src/lib.rs": "mod pool;\nmod build;\npub use pool::Pool;\n",
                "src/pool.rs": "pub struct Pool;\n#[macro_export]\nmacro_rules! query { () => {} }",
                "src/build.rs": "use crate::Pool;\nimpl Pool { pub fn new() -> Self { Pool } }\n",
            },
        )
    item, libraries = uses(project, "src/main.rs:main")
    assert libraries == {
        "function:@acme-kit/src/build.rs:Pool.new": "acme-kit 1.4.0",
        "function:@acme-kit/src/pool.rs:query": "acme-kit 1.4.0",
    }
    assert (item.missing, item.without_source) == (("absent.call",), ("std.fs.read",))

    write(own_home / ".rustup", {"settings.toml": 'default_toolchain = "stable-x"'})
    write(
        own_home / ".rustup/toolchains/stable-x/lib/rustlib/src/rust/library/std/src",
        {"lib.rs": "pub mod fs;", "fs.rs": "pub fn read(path: &str) {}"},
    )
    assert uses(project, "src/main.rs:main")[1]["function:@std/src/fs.rs:read"] == "Rust stable-x"
