"""The library's advice on reading text names the command's options. This names Python's instead."""

from __future__ import annotations

import re

WHOLE = {
    "no-header": "header=False",
    "fill-rows": "fill_rows=True",
    "keep-empty-rows": "keep_empty_rows=True",
    "quote none": 'quote=""',
}
RENAMED = {"from": "file_type", "type": "types", "null": "nulls"}
SAME = (
    "comment",
    "date-format",
    "decimal",
    "delimiter",
    "encoding",
    "escapes",
    "quote",
    "schema",
    "skip-footer",
    "skip",
)
# Text in quotes comes from the input, and stays as it is.
OPTION = re.compile(
    rf"""(?<!\S)"[^"]*"|(?<=[ (])--({"|".join((*WHOLE, *RENAMED, *SAME))})(?![\w-])"""
    r"(?: (all\b|quoted\b|jsonl?\b|[ct]sv\b|utf-\w+|%\S*\w|'.'))?"
)


def _keyword(match: re.Match[str]) -> str:
    option, value = match.groups()
    if option is None:
        return match[0]
    if option in WHOLE:
        return WHOLE[option]
    name = RENAMED.get(option, option.replace("-", "_"))
    return f'{name}="{value.strip(chr(39))}"' if value else f"{name}="


def with_keywords(message: str) -> str:
    return OPTION.sub(_keyword, message)
