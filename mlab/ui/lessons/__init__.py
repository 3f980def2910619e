"""Following a lesson, and writing one."""
