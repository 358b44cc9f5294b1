"""GitHub and GitHub Enterprise, through the REST API."""
