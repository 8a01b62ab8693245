"""From a frame to a class at every pixel, and from those to area fractions."""
