"""The one configuration model, how a study's file is read into it, and the list of defaults."""
