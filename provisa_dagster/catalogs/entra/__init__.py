"""Signing in to Microsoft Entra, for the providers that reach Purview."""
