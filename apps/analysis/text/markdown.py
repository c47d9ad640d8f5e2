"""Comparisons as Markdown, for a report or a pull request. Users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from apps.analysis.answers.pair import Pair, PairList
from apps.analysis.text.reports import remarks, summary_lines, workload_table
from apps.analysis.text.wording import distinguishing, tag_list, verdict_name

MEDIA_TYPE = "text/markdown"

# What starts markup within a line, including bare links. An underscore inside a word does not.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=[/\w])|(?<=www)\.", re.IGNORECASE)
# What would make a heading, a list or a rule of a line that starts with it.
_BLOCK = re.compile(r"^(\d*)((?<!\d)[-+=](?![\d.])|(?<=\d)[.)](?= |$))")
# No backslash stops @name from notifying someone, or #1 from linking, but this invisible character does.
_REFERENCE = re.compile(r"([@#])(?=\w)")
_WORD_JOINER = "\u2060"


def escape(text: str) -> str:
    """One line of text that renders as itself."""
    inert = _REFERENCE.sub(rf"\1{_WORD_JOINER}", " ".join(text.split()))
    return _BLOCK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", inert))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Every cell is escaped."""
    head, *body = (f"| {' | '.join(map(escape, row))} |" for row in (header, *rows))
    return "\n".join([head, "|" + " --- |" * len(header), *body])


def pair_markdown(pair: Pair) -> str:
    """The verdict, what bears on it, and a table of the workloads with the worst first."""
    header, *rows = workload_table(pair)
    blocks = [
        f"**{verdict_name(pair.verdict).capitalize()}.** {escape(pair.sentence)}",
        "\n".join(f"- {escape(line)}" for line in (*summary_lines(pair), *remarks(pair))),
        table(header, rows) if rows else "",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def comparison_markdown(comparison: PairList) -> str:
    candidates = [pair.candidate.tags for pair in comparison.pairs]
    blocks = [f"> {escape(warning.message)}\n" for warning in comparison.warnings]
    blocks += [
        f"### {escape(tag_list(title or pair.candidate.tags))}\n\n{pair_markdown(pair)}"
        for title, pair in zip(distinguishing(candidates), comparison.pairs, strict=True)
    ]
    return "\n".join(blocks)
