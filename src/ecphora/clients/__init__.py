"""Connect a client, such as Claude Code or Cursor, to Ecphora by editing the client's settings.

This is the code behind `ecphora install`, `ecphora uninstall` and `ecphora doctor`.
"""
