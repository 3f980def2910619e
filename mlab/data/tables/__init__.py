"""Users' tables: one reader for the window, the command line and Python."""
