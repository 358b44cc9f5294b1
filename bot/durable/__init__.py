"""Model calls and chat posts that happen once, even if the process dies in the middle."""
