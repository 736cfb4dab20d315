"""What the Google Cloud providers share: their settings, sign-in and labels."""
