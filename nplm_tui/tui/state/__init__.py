"""What the app holds, with no widgets."""
