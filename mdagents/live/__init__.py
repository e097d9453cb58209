"""Live reload: the only code that imports `watchfiles`."""
