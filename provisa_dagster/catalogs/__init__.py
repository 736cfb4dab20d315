"""The provider protocol, the registry, and one folder per provider."""
