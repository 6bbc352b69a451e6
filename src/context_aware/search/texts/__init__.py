"""From a text on the screen to its translation key, and on to the code that shows it."""
