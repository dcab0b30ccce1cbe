"""Read what chat products and other memory systems export.

A memory's source and episode are built from the product's own id for the conversation, so a later
export of the same account adds only what is new. WhatsApp has no ids: see `stored.py`.
"""

from ecphora.importers.chats import (
    bookkeeping,
    chatgpt,
    claude,
    mcp_memory,
    mem0,
    slack,
    telegram,
    whatsapp,
)

FORMATS = [
    bookkeeping.FORMAT,
    whatsapp.FORMAT,
    telegram.FORMAT,
    chatgpt.FORMAT,
    claude.FORMAT,
    slack.FORMAT,
    mem0.FORMAT,
    mcp_memory.FORMAT,
]
