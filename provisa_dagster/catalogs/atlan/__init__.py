"""Atlan (beta): its own asset types under one connection, with glossary, domains and products."""
