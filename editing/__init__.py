"""Protects what people type into forms from concurrent edits and double clicks."""
