"""The `hats` command."""
