"""Pictures and films of a run. They need Qt, but no window and no display."""
