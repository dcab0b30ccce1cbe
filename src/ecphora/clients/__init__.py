"""Connect agents' clients to Ecphora by editing their settings, and check that all is well."""
