"""The report's sections. Each reads what it needs, and leaves the drawing for later."""
