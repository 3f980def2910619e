"""Drawing layers, and turning gestures into edits."""
