"""One subject's model, opened in nengo-gui, exported or counted."""
