"""The text of a chat message, whose `content` has much the same shape in every product."""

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
    is_text = content.get("type", content.get("content_type")) in _TEXT_BLOCK_TYPES
    return message_text(content.get("text", content.get("content"))) if is_text else ""
