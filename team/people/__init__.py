"""Accounts, logins and personal tokens."""
