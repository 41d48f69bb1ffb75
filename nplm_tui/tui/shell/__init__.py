"""What surrounds a view: the frame, tabs, keys, help and palette."""
