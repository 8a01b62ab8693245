"""The default model: a frozen backbone for context, and a thin stream for full-resolution detail."""
