"""Launch files, the table of nodes, robot profiles and scenes."""
