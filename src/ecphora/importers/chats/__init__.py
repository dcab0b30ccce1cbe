"""Read what chat products and other memory systems export.

A memory's source and episode are built from the product's own id for the conversation, so a later
export of the same account adds only what is new.
"""

from ecphora.importers.chats import chatgpt, claude, mcp_memory
from ecphora.importers.json_formats import json_format

FORMATS = [
    json_format("chatgpt", chatgpt.is_chatgpt, chatgpt.read_chatgpt),
    json_format("claude", claude.is_claude, claude.read_claude),
    json_format("mcp-memory", mcp_memory.is_mcp_memory_line, mcp_memory.read_mcp_memory_line),
]
