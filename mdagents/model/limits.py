"""How much input is too much. Past any of these, the answer is a quick refusal."""

FILE_BYTES = 2**20
# `mdagents export` writes a whole catalog as one JSON file, and it has to load again.
JSON_BYTES = 64 * FILE_BYTES
NESTING = 32
NODES = 10_000
WALK_ENTRIES = 200_000
FINDINGS = 200
# Of one agent, with those of its bases.
BASES = 64
PROMPT_CHARACTERS = 2**20
MATCHER_CHARACTERS = 10_000
MATCHER_ALTERNATIVES = 500
MATCHER_GROUPS = 50
MATCHER_REPEATS = 8


class LimitError(Exception):
    """Its text names the limit that was passed."""
