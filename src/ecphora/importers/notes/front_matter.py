"""Read the properties that a note starts with: YAML between "---", or TOML between "+++"."""

import re
from contextlib import suppress
from typing import Any

import yaml

_MAX_CHARS = 16_000  # a longer block is read as text: nested YAML is slow to parse
_MAX_DEPTH = 20
_MAX_ALIASES = 8  # each may double the size of what the block stands for
_YAML = re.compile(r"\s*+---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_TOML = re.compile(r"\s*+\+\+\+[ \t]*\n(.*?\n)\+\+\+[ \t]*(?:\n|$)", re.DOTALL)


class _Loader(yaml.BaseLoader):
    """It leaves every value as text, so "no" and 1.10 stay as written."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """A name that is given twice keeps both values."""
        mapping: dict[Any, Any] = {}
        for name_node, value_node in node.value:
            name = self.construct_scalar(name_node)
            value = self.construct_object(value_node, deep)
            mapping[name] = [mapping[name], value] if name in mapping else value
        return mapping

    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> Any:
        """To YAML, a [[link]] without quotes is a list in a list."""
        written = node.start_mark.buffer[node.start_mark.pointer : node.end_mark.pointer]  # type: ignore[index]
        is_link = re.fullmatch(r"\[\[[^\[\]\n]+\]\]", written)
        return written if is_link else super().construct_sequence(node, deep)


def read_front_matter(head: str) -> tuple[dict[str, Any], int]:
    """The properties, and how many characters they take. A block that is not valid is text."""
    for pattern, parse in ((_YAML, _parse_yaml), (_TOML, _parse_toml)):
        if match := pattern.match(head, 0, _MAX_CHARS):
            with suppress(yaml.YAMLError, ValueError, RecursionError):
                if isinstance(properties := parse(match[1]), dict):
                    return properties, match.end()
    return {}, 0


def _parse_yaml(text: str) -> object:
    comments, position, depth, alias_count = [], 0, 0, 0
    for token in yaml.scan(text, _Loader):
        depth += isinstance(token, yaml.FlowSequenceStartToken | yaml.FlowMappingStartToken)
        depth -= isinstance(token, yaml.FlowSequenceEndToken | yaml.FlowMappingEndToken)
        alias_count += isinstance(token, yaml.AliasToken)
        if depth > _MAX_DEPTH or alias_count > _MAX_ALIASES:
            return None
        # People write "tags: #work" and "see ticket #12", and don't mean a comment.
        comments += re.findall("#.+", text[position : token.start_mark.index])
        position = max(position, token.end_mark.index)
    properties = yaml.load(text, _Loader)
    if comments and isinstance(properties, dict):
        properties["comments"] = [properties.get("comments", ""), *comments]
    return properties


def _parse_toml(text: str) -> object:
    import tomllib

    properties = tomllib.loads(text, parse_float=str)
    if comments := re.findall(r"(?m)^[ \t]*+(#.+)", text):
        properties["comments"] = [properties.get("comments", ""), *comments]
    return properties
