"""The MCP server and the HTTP API, both generated from the table in `ecphora.operations`.

Nothing here imports the engine until a call needs it. That import is slow, and an MCP client waits
for the server's first reply before it starts.
"""
