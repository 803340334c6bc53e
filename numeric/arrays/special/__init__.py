"""Elementary and special functions, and how far each can be trusted."""
