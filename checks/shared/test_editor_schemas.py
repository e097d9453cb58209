"""The frontmatter schema against the loader, on real agent files."""

from collections import Counter

import mdagents
from support.schemas import accepts, frontmatter_of


def test_schema_takes_exactly_the_files_that_load(shared):
    verdicts = Counter()
    for file in sorted((shared / "corpus/files").rglob("*.md")):
        catalog = mdagents.scan(file, dialect="claude")
        if not catalog.documentation:
            is_accepted = accepts("frontmatter", frontmatter_of(file))
            assert is_accepted == bool(catalog), file
            verdicts[is_accepted] += 1
    assert verdicts == {True: 834, False: 10}
