"""Reads rule files and checks that they can run."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from cep.bridge import TYPES, CompileError, attributes, compiled
from cep.options import LONGEST_WINDOW_DAYS, RuleOptions
from cep.streams import FIELDS
from venuedata.errors import UserError

BUILT_IN = Path(__file__).with_name("rules")
OUTPUT = "Signals"
SUBJECTS = ("venue_id", "user_id", "original_id")

_NAME = re.compile(r"\w[\w-]*")
_COMMENT_OR_STRING = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^'\n]*'|"[^"\n]*\"""", re.DOTALL)
_OUTSIDE = re.compile(r"@\s*(source|sink|store|async|onerror)\b|\bdefine\s+trigger\b", re.IGNORECASE)
_NUMBERS = ("INT", "LONG", "FLOAT", "DOUBLE")
_RESERVED = {"event_id": ("STRING",), "span": ("LONG",), "strength": _NUMBERS, "fired": (), "events": ()}


class RuleError(UserError):
    """A rule file that cannot run. The message names the file and the line."""


@dataclass(frozen=True)
class Rule:
    name: str
    source: str  # with the thresholds filled in
    stream: str
    fields: dict[str, str]  # what it reads, with Siddhi's names for the types
    subject: str | None  # events of different subjects never meet, so each can be replayed alone
    days: int | None  # its longest window
    discounts: bool
    alerts: bool
    says: str


def rule_files(own: Path, off: Collection[str] = ()) -> list[Path]:
    """The files of the rules that are on. One in the folder `own` replaces the built-in rule of its name."""
    files = {file.stem: file for folder in (BUILT_IN, own) for file in sorted(folder.glob("[!.]*.siddhi"))}
    for name in off:
        if name not in files:
            raise UserError(f'rules.off names "{name}", which is not a rule; there are {", ".join(files)}.')
    return [file for name, file in files.items() if name not in off]


def read_rule(file: Path, options: RuleOptions) -> Rule:
    try:
        if not _NAME.fullmatch(file.stem):
            raise CompileError("a rule's name may hold only letters, digits, _ and -", None)
        source = _with_thresholds(file.read_text("utf-8-sig"), options)
        if outside := _OUTSIDE.search(_code(source)):
            reason = f"{outside[0]} is not for rules, which work on stored events alone, one after another"
            raise CompileError(reason, _line(source, outside.start()))
        return _compiled_rule(file.stem, source)
    except CompileError as error:
        raise RuleError(f"{file}{f', line {error.line}' if error.line else ''}: {error}") from None
    except UnicodeDecodeError:
        raise RuleError(f"{file}: the file is not UTF-8") from None


def _with_thresholds(source: str, options: RuleOptions) -> str:
    thresholds = {
        f"{rule}.{name}": value for rule, table in options if rule != "off" for name, value in table
    }

    def value(match: re.Match[str]) -> str:
        if match[1] not in thresholds:
            raise CompileError(f"{match[0]} is not a setting under [rules]", _line(source, match.start()))
        return str(thresholds[match[1]])

    return re.sub(r"\$\{(\w+\.\w+)\}", value, source)


def _code(source: str) -> str:
    """The source with its comments and strings blanked, and everything else in its place."""
    return _COMMENT_OR_STRING.sub(lambda match: re.sub(r".", " ", match[0]), source)


def _line(source: str, offset: int) -> int:
    return source.count("\n", 0, offset) + 1


def _line_of(source: str, pattern: str) -> int:
    found = re.search(pattern, _code(source), re.IGNORECASE)
    return _line(source, found.start() if found else len(source.rstrip()))


@lru_cache(maxsize=64)  # a backfill reads the same rules for each day
def _compiled_rule(name: str, source: str) -> Rule:
    with compiled(source) as runtime:
        streams = dict(runtime.getStreamDefinitionMap())
    read = [stream for stream in FIELDS if stream in streams]
    if len(read) != 1:
        raise CompileError(
            f"a rule defines one of the streams {', '.join(FIELDS)}", _line_of(source, "define")
        )
    stream, fields = read[0], attributes(streams[read[0]])
    for field, kind in fields.items():
        if (offered := FIELDS[stream].get(field)) != kind.lower():
            fault = (
                f"is {offered}"
                if offered
                else f"is not among its fields: {', '.join(sorted(FIELDS[stream]))}"
            )
            raise CompileError(f"{field} of {stream} {fault}", _line_of(source, rf"\b{field}\s+{kind}\b"))
    _check_output(source, streams)
    try:
        rule = Rule(name, source, stream, fields, **_annotation(streams[stream], fields))
        if rule.discounts and stream == "Silences":
            raise ValueError("discounts needs events to flag, and a silence has none")
        return rule
    except ValueError as error:
        raise CompileError(f"in @rule, {error}", _line_of(source, r"@\s*rule")) from None


def _check_output(source: str, streams: dict[str, Any]) -> None:
    line = _line_of(source, rf"into\s+{OUTPUT}\b")
    selected = attributes(streams[OUTPUT]) if OUTPUT in streams else {}
    if "event_id" not in selected:
        raise CompileError(f"a rule must insert into {OUTPUT}, and select the event_id that trips it", line)
    for field, kind in selected.items():
        if kind not in _RESERVED.get(field, (*TYPES, "FLOAT")):
            raise CompileError(f"{OUTPUT} cannot have {field} as {kind.lower()}", line)


def _annotation(definition: Any, fields: dict[str, str]) -> dict[str, Any]:
    notes = (note for note in definition.getAnnotations() if str(note.getName()).lower() == "rule")
    given = {str(item.getKey()): str(item.getValue()) for note in notes for item in note.getElements()}
    subjects = [name for name in SUBJECTS if name in fields]
    days = [str(number) for number in range(LONGEST_WINDOW_DAYS + 1)]
    allowed = {
        "subject": (subjects, f"a field that the stream defines, out of {', '.join(SUBJECTS)}"),
        "days": (days, f"a whole number up to {LONGEST_WINDOW_DAYS}"),
        **dict.fromkeys(("discounts", "alerts"), (["true", "false"], "true or false")),
    }
    for key, value in given.items():
        if key != "says" and key not in allowed:
            raise ValueError(f"{key} is not one of {', '.join(allowed)}, says")
        if key in allowed and value not in allowed[key][0]:
            raise ValueError(f"{key} must be {allowed[key][1]}")
    return {
        "subject": given.get("subject"),
        "days": int(given["days"]) if "days" in given else None,
        "discounts": given.get("discounts") == "true",
        "alerts": given.get("alerts") != "false",
        "says": given.get("says", ""),
    }
