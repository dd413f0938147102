"""The judge's end of the conversation with an answer, which may be in another process."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from regteach.checking.exercise import Exercise, Shortcut
from regteach.running.plain import NotPlain, decode, encode
from regteach.running.runner import MOST_OUTPUT, CallJudge, Message, run
from regteach.running.shortcuts import EXERCISES, TAMPERING

Runner = Callable[[Message, CallJudge], Message]
STATUSES = ("unattempted", "crashed", "shortcut", "invalid")
ALWAYS = Shortcut(
    [EXERCISES, TAMPERING],
    "That reaches into the checker, which cannot be your answer.",
)


@dataclass
class NoResult(Exception):
    """The answer gave nothing to compare. ``stopped`` means that its process had to be ended."""

    status: str
    detail: str


def in_this_process(answer: Any) -> Runner:
    return partial(run, answer)


class Answer:
    """A student's answer as a plain function. Nothing in a reply is taken on trust."""

    def __init__(self, exercise: Exercise, runner: Runner, stand_ins: Sequence[Exercise]) -> None:
        self.exercise, self.runner, self.output = exercise, runner, ""
        self.waiting = False
        self.stand_ins = {earlier.name: earlier.reference for earlier in stand_ins}
        self.forbids = {rule: s.why for s in (*exercise.forbids, ALWAYS) for rule in s.rules}

    def __call__(self, *args: Any) -> Any:
        functions: list[Callable[..., Any]] = []
        request = {
            "name": self.exercise.name,
            "args": encode(args, functions) if self.exercise.cases else None,
            "stand_ins": encode(self.stand_ins, functions),
            "forbids": list(self.forbids),
        }
        self.waiting = True
        reply = self.runner(request, partial(_call_function, functions))
        self.waiting = False
        self.output = str(reply.get("output", ""))[:MOST_OUTPUT]
        status, detail = reply.get("status"), str(reply.get("detail", ""))[: 2 * MOST_OUTPUT]
        if status in STATUSES:
            raise NoResult(status, detail)
        try:
            return decode(reply.get("value"))
        except NotPlain as error:
            raise NoResult("invalid", str(error)) from None


def _call_function(functions: list[Callable[..., Any]], message: Message) -> Message:
    try:
        args, kwargs = decode(message["arguments"])
        return {"value": encode(functions[message["function"]](*args, **kwargs), functions)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}
