"""What `compare` draws: runs side by side, or groups of seeds on one chart. None of it needs Manim."""
