"""Pure statistics on arrays. A higher score always means a case."""
