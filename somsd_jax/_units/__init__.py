"""What units and regions stand for, and which of them mark a class."""
