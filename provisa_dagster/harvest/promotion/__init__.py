"""From an extraction to drafts in the model, and from drafts to published tables."""
