"""Signing in to Microsoft Entra, to reach Purview or Azure Storage."""
