"""The MCP server and the HTTP API, both made from the table of operations.

Nothing here imports the engine until a call needs it: a client waits on the handshake.
"""
