"""What each code means to someone who has never seen an automaton, and how it is silenced."""

import re
from collections.abc import Iterable
from enum import Enum

from checker.source import Span
from nqc2ta.extract.flow import Node
from nqc2ta.report import Finding

_COMMENT = re.compile(r"(?://|/\*).*?\bnqc2ta\s*:\s*ignore\b([\w\s,-]*)", re.IGNORECASE)


class Code(Enum):
    """The explanation, then what to change. The code is the name, as in `motor-conflict`."""

    MOTOR_CONFLICT = (
        "Tasks take turns all the time, also while one of them waits, and a motor obeys whichever "
        "spoke last. The task that was interrupted does not notice, and goes on as if the motor "
        "still did what it asked.",
        "stop the other task before you take its motors and start it again afterwards, or let one "
        "task alone drive each motor",
    )
    MOTOR_LEFT_ON = (
        "The brick does not stop its motors when the program ends. They run until someone "
        "switches it off.",
        "call Off for every motor before the last task ends",
    )
    LOST_UPDATE = (
        "One task takes a copy of the variable, works on the copy and stores the result. If "
        "another task changes the variable in between, that change is overwritten.",
        "change the variable in a single step, as in `total += 1;`, or let only one task change it",
    )
    FLAG_LOCK = (
        "Testing the flag and setting it are two steps, and the other task gets a turn between "
        "them. Both can find the flag free, and then both go on.",
        "take the lock in a single step and look afterwards: `lock += 1; while (lock != 1) { lock "
        "-= 1; Wait(Random(3)); lock += 1; }`, and give it back with `lock -= 1;`",
    )
    LEFTOVER_READ = (
        "The brick keeps its variables, timers and last message from the run before, even across "
        "a download. The program may work once and then behave differently.",
        "give it a value before it is read, best at the top of main",
    )
    OVERFLOW = (
        "The brick counts from -32768 to 32767. A result beyond one end comes back in at the "
        "other: 32767 + 1 is -32768.",
        "keep the numbers smaller: divide before you multiply, or reset or limit a counter",
    )
    DIVISION_BY_ZERO = (
        "The brick does not complain: it skips the division, and goes on with the number that was "
        "to be divided.",
        "test the divisor first, and decide what the result should be when it is 0",
    )
    INDEX_OUT_OF_BOUNDS = (
        "The brick does not check an index. It reads or overwrites whichever variable happens to "
        "be stored next to the array.",
        "keep the index from 0 to one less than the length of the array",
    )
    OUT_OF_RANGE = (
        "nqc accepts this number without a word, but the brick cannot use it as it is written.",
        "use a number within the range",
    )
    SENSOR_MODE = (
        "What a sensor reads depends on its mode: 0 or 1 for touch, 0 to 100 for light, 0 to 1023 "
        "raw. A port keeps the mode of the last program until it is given another.",
        "call SetSensor with the right kind of sensor before the first read, and before you start "
        "a task that reads it",
    )
    DEAD_CODE = (
        "No run gets here: it comes after a loop that never ends, or depends on a condition that "
        "is never true.",
        "correct the condition or the loop before it, or remove the code",
    )
    TASK_NEVER_STARTED = (
        "Pressing Run starts only main. Any other task waits for a `start` statement.",
        "start it from a task that runs, or remove it",
    )
    ENDLESS_WAIT = (
        "The task stays in this loop until its condition changes, and nothing will change it.",
        "read the sensor in the condition itself, or have another task change what is tested",
    )
    MISSED_INPUT = (
        "The brick does not remember a press. The program sees it only if it reads the sensor "
        "while the press lasts.",
        "shorten the Wait between two reads, or watch the sensor in a task of its own that sets a "
        "variable",
    )

    def __init__(self, explanation: str, advice: str) -> None:
        self.explanation, self.advice = explanation, advice

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")

    def at(
        self,
        span: Span,
        message: str,
        *,
        is_fault: bool = True,
        advice: str | None = None,
        related: Iterable[tuple[Node, str]] = (),
    ) -> Finding:
        notes = {node.span: text for node, text in related if node.span != span}
        return Finding(
            str(self),
            span,
            message,
            is_fault,
            advice=advice or self.advice,
            related=tuple(notes.items()),
            explanation=self.explanation,
        )


def is_silenced(code: str, spans: Iterable[Span]) -> bool:
    """By a comment on the first line of a span, or alone on the line above.

    One that names no code silences them all, and a reason may follow after `--`.
    """
    for span in spans:
        own, above = (span.source.line(number) for number in (span.line, span.line - 1))
        for comment in filter(None, (_COMMENT.search(own), _COMMENT.match(above.lstrip()))):
            words = re.findall(r"\w[\w-]*", comment[1].partition("--")[0].lower())
            if not words or code in words:
                return True
    return False


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
