"""What is known of the code as a whole."""
