"""The arguments that several operations share, so that each is described once."""

from collections.abc import Sequence
from typing import Annotated, Any

# LangChain also writes a message as a bare text, or as a pair of role and content.
Messages = list[dict[str, Any] | str | list[str]]

Id = Annotated[str, "The memory's id."]
Cue = Annotated[str, "A question, or a few words."]
Limit = Annotated[int, "The most results to give."]
Budget = Annotated[int, "The most tokens to give."]
Offset = Annotated[int, "How many to pass over first."]
Now = Annotated[str | None, 'The ISO time that "yesterday" and the like count from.']
Since = Annotated[str | None, "Only what was said from this ISO date or time on."]
Until = Annotated[str | None, "Only what was said up to this ISO date or time."]
OnlyWho = Annotated[str | None, "Only what this speaker said."]
OnlyTags = Annotated[Sequence[str], "Only memories with all of these tags."]
OnlyKind = Annotated[str | None, "Only memories of this kind."]
History = Annotated[bool, "Include what has been superseded."]
PreferredContext = Annotated[
    dict[str, str] | None, "Names and values, such as project=shop, to favour."
]
