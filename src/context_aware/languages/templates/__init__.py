"""Code inside markup. See docs/templates.md."""
