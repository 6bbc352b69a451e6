"""One module or folder for each command. Each says what it has to offer."""
