"""The only code that imports `claude_agent_sdk`, which takes most of a second."""
