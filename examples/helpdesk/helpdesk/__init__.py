"""One set of agents, served to two tenants."""
