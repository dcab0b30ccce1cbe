"""The text of a chat message, whose `content` has much the same shape in every product."""

from collections.abc import Iterator

from ecphora.importers.items import LeftOut

TOOL_TRAFFIC = "tool calls and results"
REASONING = "passages of a model's reasoning"
MEDIA = "pictures, recordings and other files"
_OTHER_BLOCKS = "blocks of content that are not text"

# The types of content block that contain a message's text. None stands for a block with no type.
_TEXT_BLOCK_TYPES = (
    None,
    "text",
    "code",
    "input_text",
    "output_text",
    "audio_transcription",
    "voice_note",
)
# Each product has its own names for the other types, such as "tool_use" or "image_asset_pointer".
_REASON_BY_PART_OF_TYPE = {
    "tool": TOOL_TRAFFIC,
    **dict.fromkeys(("thinking", "thoughts", "reasoning"), REASONING),
    **dict.fromkeys(("image", "audio", "video", "file", "document"), MEDIA),
}


def message_text(content: object) -> str:
    """The text of a message's `content`, which is a string, a block or a list of blocks.

    Blocks such as images and tool calls give no text.
    """
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n\n".join(text for block in content if (text := message_text(block)).strip())
    if not isinstance(content, dict):
        return ""
    if "parts" in content:
        return message_text(content["parts"])
    is_text = _type_of(content) in _TEXT_BLOCK_TYPES
    return message_text(content.get("text", content.get("content"))) if is_text else ""


def left_out_of(content: object) -> Iterator[LeftOut]:
    """An item for each block of a message's `content` that `message_text` gives no text for."""
    if isinstance(content, list):
        for block in content:
            yield from left_out_of(block)
    elif isinstance(content, dict) and "parts" in content:
        yield from left_out_of(content["parts"])
    elif isinstance(content, dict) and _type_of(content) in _TEXT_BLOCK_TYPES:
        has_text_field = "text" in content or "content" in content
        yield from left_out_of(content.get("text", content.get("content")))
        if content and not has_text_field:
            yield LeftOut(_OTHER_BLOCKS)
    elif content is not None and not isinstance(content, str):
        kind = str(_type_of(content)) if isinstance(content, dict) else ""
        reasons = (reason for part, reason in _REASON_BY_PART_OF_TYPE.items() if part in kind)
        yield LeftOut(next(reasons, _OTHER_BLOCKS))


def _type_of(block: dict[str, object]) -> object:
    return block.get("type", block.get("content_type"))
