"""HTTP with sign-in, retries and pacing, and the failures that every client raises."""
