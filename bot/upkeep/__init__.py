"""Looking after finished tables: their pins, their reminders, and the removal of their words."""
