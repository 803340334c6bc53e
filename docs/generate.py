"""Fills the generated parts of the manual from the code. Run it as `python -m docs.generate`."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from theorems import catalogue, vocabulary
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.measures import Measure
from theorems.vocabulary.node import Law, Node, Predicate
from theorems.vocabulary.scores import Score
from verify.checker.citing import name_of
from verify.checks.notation import Notation
from verify.checks.witnesses import recorded_witness
from verify.cli import main
from verify.report.papers import paper

FOLDER = Path(__file__).parent
_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.S)
_RANGES = {
    Kind.POSITIVE: "{} > 0",
    Kind.NONNEGATIVE: "{} >= 0",
    Kind.PROBABILITY: "0 <= {} <= 1",
    Kind.LEVEL: "0 < {} < 1",
    Kind.COUNT: "{} = 0, 1, ...",
}


def regenerated(page: str) -> str:
    return _PART.sub(lambda part: part[1] + "\n".join(PARTS[part[2]]()).rstrip() + "\n" + part[3], page)


def claims() -> Iterator[str]:
    for name in catalogue.PAPERS:
        rows = ([f"`{claim.id}`", claim.expected, claim.title, claim.source] for claim in _of(name))
        yield from [*_heading(name), *_table(["Id", "Verdict", "Claim", "Source"], rows), ""]


def corrections() -> Iterator[str]:
    for name in catalogue.PAPERS:
        yield from _heading(name)
        for claim in _of(name):
            if claim.expected != "refuted":
                continue
            values = (recorded_witness(claim) or {}).items()
            repair = catalogue.paper_claims().get(claim.repair)
            items = {
                "As printed": f"{claim.title} (`{claim.id}`).",
                "Fails at": ", ".join(f"`{name_of(x)} = {Notation()(value)}`" for x, value in values),
                "Why": claim.flaw,
                "What holds": repair and f"{repair.title} (`{repair.id}`, {repair.expected}).",
                "Remark": claim.remark,
            }
            yield from [f"### {claim.source}", ""]
            yield from [*(f"- **{label}:** {_plain(text)}" for label, text in items.items() if text), ""]


def commands() -> Iterator[str]:
    context = click.Context(main)
    found: Any = ((name, main.get_command(context, name)) for name in main.list_commands(context))
    rows = (
        [f"`{' '.join([name, *command.collect_usage_pieces(context)[1:]])}`", command.get_short_help_str(200)]
        for name, command in found
    )
    return _table(["`scoreproof ...`", "What it does"], rows)


def _of(name: str) -> list[Any]:
    return [claim for id, claim in catalogue.paper_claims().items() if id.startswith(f"{name}/")]


def _heading(name: str) -> list[str]:
    title, note = paper(name)
    return [f"## {title}", "", note, ""]


def _words(topic: str) -> Callable[[], Iterator[str]]:
    def rows() -> Iterator[list[str]]:
        for name in sorted(vocabulary.__all__, key=str.lower):
            if _topic(word := getattr(vocabulary, name)) == topic:
                kinds = getattr(word, "signature", {}).items()
                ranges = ", ".join(f"`{_RANGES[kind].format(x)}`" for x, kind in kinds if kind in _RANGES)
                meaning = " ".join((inspect.getdoc(word) or "").partition("\n\n")[0].split())
                kind = [word.orientation] if topic == "scores" else []
                yield [f"`{_usage(word)}`", *kind, meaning, ranges]

    return lambda: _table(["Term", *["Kind"] * (topic == "scores"), "Meaning", "Ranges"], rows())


def _topic(word: Any) -> str:
    topics = {Law: "distributions", Score: "scores", Measure: "measures", Predicate: "conditions"}
    return next((name for base, name in topics.items() if base in getattr(word, "__mro__", ())), "terms")


def _usage(word: Any) -> str:
    if inspect.isfunction(word):
        return f"{word.__name__}({', '.join(inspect.signature(word).parameters)})"
    if not issubclass(word, Node):
        return f"{word.__name__}({', '.join(['a', 'b'][: min(word.nargs) - 1])}, x)"
    names, needed = list(word.signature), len(word.signature) - word.optional
    optional = f"[, {', '.join(names[needed:])}]" if word.optional else ""
    return f"{word.__name__}({', '.join(names[:needed])}{optional})"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for row in [header, ["---"] * len(header), *rows]:
        yield "| " + " | ".join(_plain(cell).replace("|", r"\|") for cell in row) + " |"


def _plain(text: str) -> str:
    """Outside code, a star would turn into emphasis."""
    return re.sub(r"`[^`]*`|\*\*?", lambda found: {"**": "^", "*": r"\*"}.get(found[0], found[0]), text)


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    **{part.__name__: part for part in (claims, corrections, commands)},
    **{topic: _words(topic) for topic in ("distributions", "scores", "measures", "terms", "conditions")},
}

if __name__ == "__main__":
    for path in FOLDER.glob("*.md"):
        if (text := regenerated(old := path.read_text(encoding="utf-8"))) != old:
            path.write_text(text, encoding="utf-8")
