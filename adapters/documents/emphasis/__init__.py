"""Notices highlighting, underlining, colour and arrows that may carry a meaning, and passes over house style."""
