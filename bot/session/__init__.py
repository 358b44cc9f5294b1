"""Running a confirmed table, from ✅ to the pin."""
