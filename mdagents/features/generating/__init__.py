"""Finished agents as plain files, for Claude Code by itself."""
