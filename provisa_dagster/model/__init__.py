"""The governed model: its types, its validation and its access rules."""
