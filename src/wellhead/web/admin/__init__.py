"""The admin console: a thin shell on `wellhead.Collection`, behind a login."""
