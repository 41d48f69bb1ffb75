"""The app's link to its terminal: starting, reading what is sent, and ending."""
