"""What is sent to a chat model, and what comes back."""

from typing import Literal, NamedTuple


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class Completion(NamedTuple):
    text: str
    is_cut_off: bool = False
    input_tokens: int | None = None  # None if the server does not say
    output_tokens: int | None = None
