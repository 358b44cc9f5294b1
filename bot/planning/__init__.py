"""From what someone typed to a plan and its estimate. Nothing here calls a model or uses the database."""
