"""`aider_map.py BUDGET [TASK]`, in aider's venv: the repo map that it would send with a message.

Without a task, it answers each JSON line of stdin with one, as an open chat would.
"""

import json
import os
import socket
import sys

MODEL = "gpt-4o"  # never called; its name picks the tokenizer, which comes with litellm


def refuse_network(*arguments: object, **_: object) -> None:
    print(f"aider tried to use the network: {arguments}", file=sys.stderr, flush=True)
    os._exit(1)  # it would swallow an exception


def main() -> None:
    socket.getaddrinfo = socket.socket.connect = refuse_network
    answers, sys.stdout = sys.stdout, sys.stderr  # it prints its progress

    from aider import models
    from aider.coders import Coder
    from aider.io import InputOutput

    # As with --model-metadata-file. Without an entry, it downloads a list of models.
    models.model_info_manager.local_model_metadata[MODEL] = {"max_input_tokens": 128_000}
    coder = Coder.create(
        models.Model(MODEL, weak_model=MODEL, editor_model=MODEL),
        io=InputOutput(pretty=False, yes=False, fancy_input=False),
        map_tokens=int(sys.argv[1]),
        map_mul_no_files=1,  # or the budget grows while the chat holds no file
    )

    def map_for(task: str) -> str:
        coder.cur_messages = [{"role": "user", "content": task}]
        return coder.get_repo_map() or ""

    if sys.argv[2:]:
        print(map_for(sys.argv[2]), file=answers, flush=True)
        os._exit(0)  # a chat would not wait for the interpreter to free its objects
    for line in sys.stdin:
        print(json.dumps(map_for(json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    main()
