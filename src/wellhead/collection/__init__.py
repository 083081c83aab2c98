"""The public Python API: `api.Collection`, and the modules that do its work."""
