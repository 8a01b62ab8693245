"""From label files to class masks, each paired with its image."""
