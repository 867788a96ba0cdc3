"""What happens in a recording: its views, the moves in them, and their captions."""
