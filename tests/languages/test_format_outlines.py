"""Schemas, scripts, stylesheets and settings have outlines with ids."""

import json
import random
import re

import pytest
from support import ids

# For each file: its text, and every part that it has, with its lines.
FILES = {
    "db/schema.sql": (
        """\
-- People who can sign in; CREATE TABLE no (x int);
CREATE TABLE IF NOT EXISTS public."users" (
  id bigint PRIMARY KEY,
  price numeric(10, 2) DEFAULT 'a;b''c',
  CONSTRAINT one UNIQUE (id)
);
INSERT INTO users VALUES (1, 'CREATE TABLE nope (');
create or replace view rich as select * from users;
CREATE FUNCTION total(a int) RETURNS int AS $$
BEGIN
  CREATE TABLE inner_one (a int);
END;
$$ LANGUAGE plpgsql;
CREATE TRIGGER touch AFTER UPDATE ON users BEGIN
  UPDATE users SET id = CASE WHEN 1 THEN 2 END;
END;
ALTER TABLE users ADD COLUMN age int;
CREATE PROCEDURE [dbo].[Purge] AS
  DELETE FROM users
GO
""",
        "users 1-6, users.id 3-3, users.price 4-4, rich 8-8, total 9-13, touch 14-16, "
        "users 17-17, Purge 18-19",
    ),
    "api.proto": (
        """\
syntax = "proto3";
option go_package = "a{b";
// A short note.
message Memo {
  reserved 2;
  string title = 1 [(rules) = { min: 1 }];
  oneof body {
    string text = 3;
  }
  enum State {
    DRAFT = 0;
  }
}
service Memos {
  rpc GetMemo(Memo) returns (Memo) {
    option (http) = { get: "/v1/{name}" };
  }
}
""",
        "Memo 3-13, Memo.title 6-6, Memo.text 8-8, Memo.State 10-12, Memo.State.DRAFT 11-11, "
        "Memos 14-18, Memos.GetMemo 15-17",
    ),
    "schema.graphql": (
        '''\
scalar Date
type Book
  implements Node {
  """
  type Not { here }
  """
  title: String!
}
union Found =
  | Book
type Query {
  books(
    first: Int = 3
  ): [Book]
}
query Shelf { books { title } }
''',
        "Date 1-1, Book 2-8, Book.title 4-7, Found 9-10, Query 11-15, "
        "Query.books 12-14, Shelf 16-16",
    ),
    "schema.prisma": (
        'model Post {\n  id Int @id\n  body String @default("}")\n  @@index([id])\n}\n',
        "Post 1-5, Post.id 2-2, Post.body 3-3, Post.@@index 4-4",
    ),
    "main.tf": (
        """\
variable "region" {}
resource "aws_s3_bucket" "logs" {
  bucket = "${lookup(var.x, "}")}"
  policy = <<EOF
{ "a": {
EOF
  versioning {
    enabled = true
  }
}
locals {
  team = "x"
}
""",
        "var.region 1-1, aws_s3_bucket.logs 2-10, aws_s3_bucket.logs.bucket 3-3, "
        "aws_s3_bucket.logs.policy 4-6, aws_s3_bucket.logs.versioning 7-9, local 11-13, "
        "local.team 12-12",
    ),
    "bin/deploy": (
        """\
#!/usr/bin/env bash
TARGET=é
# Copies the build.
upload() {
  cat <<EOF
}
fake() {
EOF
}
function clean-up { rm -f "${TARGET}"; }
""",
        "TARGET 2-2, upload 3-9, clean-up 10-10",
    ),
    "Makefile": (
        "CC := gcc \\\n  x: y\n.PHONY: all\n# Builds it.\nall: a.o\n\techo a: b\n\n\techo c\n\n"
        "define banner\nno: rule\nendef\nclean:\n",
        "CC 1-2, all 4-8, banner 10-12, clean 13-13",
    ),
    "Dockerfile.dev": (
        "ARG V=1\nFROM go AS build\nRUN a \\\n  from b\nRUN <<EOF\nFROM c\nEOF\n\n"
        "FROM scratch\nCMD x\n",
        "V 1-1, build 2-7, stage1 9-10, stage1.CMD 10-10",
    ),
    "site.scss": (
        """\
$gap: 4px; // {
@mixin round($r: 2px) {
  a { b: c }
}
.card, .tile {
  background: url(//x/y.png);
  --card-edge: #{$gap};
  &__title:hover { content: "}" }
}
""",
        "gap 1-1, round 2-4, card 5-9, card.card-edge 7-7, card.card__title_hover 8-8",
    ),
    "ci.yml": (
        """\
# The server.
server:
  port: 80
  "a b": |
    no: key

    - nor this
  url: http://x
steps:
- name: Run tests
  run: x
- uses: y
  with:
    {{- if .Values.x }}
    deep: 1
    {{- end }}
- plain
""",
        "server 1-8, server.port 3-3, server.a_b 4-7, server.url 8-8, steps 9-17, "
        "steps.Run_tests 10-11, steps.Run_tests.name 10-10, steps.Run_tests.run 11-11, "
        "steps.1 12-15, steps.1.uses 12-12, steps.1.with 13-15, steps.1.with.deep 15-15",
    ),
    "k8s.yaml": (
        "kind: Service\nmetadata:\n  name: web\n---\nkind: Job\nspec: 1\n",
        "Service.web 1-3, Service.web.kind 1-1, Service.web.metadata 2-3, "
        "Service.web.metadata.name 3-3, Job 5-6, Job.kind 5-5, Job.spec 6-6",
    ),
    "tool.toml": (
        'top = 1\n[tool."x"]\nlist = [\n  ["a"]\n]\ntext = """\n[no]\nb = 1"""\n[[bin]]\n[[bin]]\n',
        "top 1-1, tool.x 2-8, tool.x.list 3-5, tool.x.text 6-8, bin#1 9-9, bin#2 10-10",
    ),
    "tsconfig.json": (
        '{\n  // why\n  "a": {\n    "b:c": "}",\n    "d": [1,\n 2] // x\n  },\n  "e": 3\n}\n',
        "a 2-7, a.b_c 4-4, a.d 5-6, e 8-8",
    ),
    "app.properties": (
        "# Port\nserver.port = 1\nlong: a \\\n  b=c\n",
        "server.port 1-2, long 3-4",
    ),
    "pom.xml": (
        """\
<project>
  <!-- <no> -->
  <dependencies>
    <dependency>
      <artifactId>junit</artifactId>
    </dependency>
  </dependencies>
  <bean id="clock" note="a > b"/>
</project>
""",
        "dependencies 2-7, dependencies.junit 4-6, dependencies.junit.artifactId 5-5, clock 8-8",
    ),
}
TEXTS = {path: text for path, (text, _) in FILES.items()}


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize("saved", ["plain", "windows"])
def test_each_part_is_retrieved_by_its_id(make, path, saved):
    text, expected = FILES[path]
    data = text if saved == "plain" else text.replace("\n", "\r\n").encode("utf-16")
    project = make({path: data})
    wanted = [each.split() for each in expected.split(", ")]
    assert project.status().symbols <= len(wanted)
    for name, lines in wanted:
        kinds = ("class", "variable") if (path, name) == ("db/schema.sql", "users") else ("",)
        typed = [f"{kind}:{path}:{name}".lstrip(":") for kind in kinds]
        items = project.retrieve(typed).items
        assert lines in [f"{item.start_line}-{item.end_line}" for item in items], name
        assert ids(project.retrieve(ids(project.retrieve(typed)))) == [item.id for item in items]


@pytest.mark.parametrize("path", FILES)
def test_comments_and_strings_define_nothing(make, path):
    skeleton = make({path: TEXTS[path]}).retrieve([path], mode="skeleton").items[0].text
    words = set(skeleton.replace(",", " ").replace("(", " ").split())
    assert not words & {"no", "[no]", "no:", "nope", "inner_one", "Not", "fake", "nor", "x:"}


def test_a_skeleton_of_settings_has_keys_and_no_values(make):
    project = make(
        {"app.yml": "db:\n  host: here\n  pool:\n    size: 5\n    idle: 2\nmode: fast\n"}
    )
    assert project.retrieve(["app.yml"], mode="skeleton").items[0].text == (
        "1 db\n2\thost\n3\tpool\n4\t\tsize, idle\n6 mode"
    )
    assert project.retrieve(["db.pool"], mode="skeleton").items[0].text == "3 pool\n4\tsize, idle"


def test_a_name_means_code_before_a_key(make):
    project = make({"a.py": "def build(): ...\n", "Makefile": "build:\n", "c.yml": "build: 1\n"})
    assert ids(project.retrieve(["build"])) == ["function:a.py:build"]
    assert ids(project.retrieve(["Makefile:build"])) == ["function:Makefile:build"]
    assert ids(project.query("build"))[0] == "function:a.py:build"


def test_query_finds_a_key_and_a_rule_by_name(make):
    project = make(TEXTS | {"a.py": "def port(server): ...\n"})
    assert set(ids(project.query("server.port"))[:2]) == {
        "variable:app.properties:server.port",
        "variable:ci.yml:server.port",
    }
    assert ids(project.query("--card-edge"))[0] == "variable:site.scss:card.card-edge"
    assert ids(project.query("GetMemo"))[0] == "function:api.proto:Memos.GetMemo"


def test_a_task_that_names_a_message_gets_it_and_a_bug_report_gets_code(make):
    others = "".join(f"message Other{n} {{\n  string memo_name = 1;\n}}\n" for n in range(20))
    project = make(
        {
            "api.proto": others + "message Memo {\n  string title = 1;\n}\n",
            "store.py": "class Memo:\n    def save(self):\n        return self.title.strip()\n",
            "data.yml": "".join(f"memo{n}:\n  title: save strip\n" for n in range(300)),
        }
    )
    asked = project.discover("Add a field to the Memo message in the API")
    assert "class:api.proto:Memo" in [item.id for item in asked.items if item.mode == "full"]
    report = project.discover("Saving a memo strips its title")
    assert report.files[0].path == "store.py"
    assert {each.path for each in report.symbols} == {"store.py"}
    assert [item.path for item in report.items].count("data.yml") <= 1


def test_discover_shows_the_matching_part_of_long_settings(make):
    jobs = "".join(f"job{n}:\n  image: x\n  script: y\n" for n in range(30))
    project = make({"ci.yml": jobs + "publish:\n  image: x\n  retries: 3\n" + jobs})
    assert ids(project.discover("More retries for publish in ci.yml")) == [
        "variable:ci.yml:publish"
    ]


def test_large_data_has_few_ids_and_says_so(make):
    rows = {f"row{n}": {"a": n, "b": f"word{n}x"} for n in range(600)}
    project = make(
        {
            "mid.json": json.dumps(rows, indent=1),
            "big.json": json.dumps({f"k{n}": rows for n in range(12)}, indent=1),
        }
    )
    assert "outlined to depth 1" in project.retrieve(["mid.json"], mode="list").items[0].text
    assert "too large to outline" in project.retrieve(["big.json"], mode="list").items[0].text
    assert set(ids(project.query("word77x"))[:2]) == {"variable:mid.json:row77", "file:big.json"}


def test_a_broken_file_is_still_searched(make):
    chance, files = random.Random(7), {}
    for path, text in TEXTS.items():
        for number in range(12):
            cut = sorted(chance.randrange(len(text)) for _ in range(2))
            junk = "".join(chance.choices("{}[]()<>\"'`$#/*\\:-\n\t", k=chance.randrange(6)))
            files[f"{number}/{path}"] = f"{text[: cut[0]]}{junk}{text[cut[1] :]}\n needle\n"
        files[f"deep/{path}"] = text[:20] + "a {[(<b>\n" * 3000 + " needle\n"
    project = make(files)
    assert not re.search("the parser", repr(project.status()))
    found = project.query("needle", limit=999, mode="list", budget=10**6)
    assert {item.path for item in found.items} == files.keys()
    assert len(project.retrieve(["."], mode="skeleton", budget=10**7).items) == len(files)
