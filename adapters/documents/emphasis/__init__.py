"""Notices colour, underlining, drawn marks and layout that may carry a meaning, and passes over house style.

Each format's module describes what is in a file as spans, cells and shapes. `judge` decides what the card names.
"""
