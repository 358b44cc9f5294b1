"""Every handler: what happens when someone types a command, reacts, presses a button or sends a form."""
