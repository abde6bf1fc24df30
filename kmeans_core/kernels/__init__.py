"""The compiled inner loops. Nothing here validates its input or starts a thread."""
