"""The effect of an action, estimated from observed cases, with intervals."""
