"""The adapter for CZML: finds a document's computed values, and writes their results in their place."""
