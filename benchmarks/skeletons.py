"""Compares the tokens of file skeletons with those of the source that they stand for.

    python benchmarks/skeletons.py ROOT FOLDER [--suffix .py] [--least-lines 1000]

Needs tiktoken, which downloads its o200k vocabulary unless TIKTOKEN_CACHE_DIR holds it.
"""

import argparse

import tiktoken

from context_aware import Project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root")
    parser.add_argument("folder")
    parser.add_argument("--suffix", default=".py")
    parser.add_argument("--least-lines", type=int, default=0)
    arguments = parser.parse_args()
    project, encoding = Project(arguments.root), tiktoken.get_encoding("o200k_base")

    def tokens(text: str) -> int:
        return len(encoding.encode_ordinary(text))

    listed = project.retrieve(arguments.folder, mode="skeleton").items
    paths = [
        item.path
        for item in listed
        if item.path.endswith(arguments.suffix) and item.end_line >= arguments.least_lines
    ]
    source = sum(tokens((project.root / path).read_text("utf-8", "replace")) for path in paths)
    print(f"{len(paths):,} files, {source:,} tokens of source")
    for format in ("xml", "brief"):
        replies = (project.retrieve(path, mode="skeleton", format=format) for path in paths)
        print(f"{format}: {sum(tokens(each.render(format)) for each in replies) / source:.1%}")


if __name__ == "__main__":
    main()
