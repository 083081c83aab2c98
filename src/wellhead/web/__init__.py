"""The search pages, the HTTP API and the admin console."""
