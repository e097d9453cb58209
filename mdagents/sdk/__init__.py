"""Running agents through the Claude Agent SDK."""
