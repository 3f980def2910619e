"""The .mlab file. docs/file-format.md describes it."""
