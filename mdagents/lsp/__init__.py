"""`mdagents lsp`: the findings of `validate` in an editor, on text that is not saved yet."""
