"""Every finding comes from a rule: one small function, whose docstring is its documentation."""

from importlib import import_module

from mdagents.rules.rule import RULES, Rule


def all_rules() -> dict[str, Rule]:
    """By id, sorted. A scan imports only the rules that it needs, so this imports the rest."""
    from pkgutil import iter_modules

    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return dict(sorted(RULES.items()))
