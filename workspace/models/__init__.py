"""The live state of people's work. The lasting record of it is in the audit app."""

from workspace.models.conversations import Conversation, Item, Message
from workspace.models.datasets import Dataset, DatasetVersion
from workspace.models.generations import Generation, Request
from workspace.models.layers import Computed, Layer, RunReport, SavedScene, Version

__all__ = [
    "Computed",
    "Conversation",
    "Dataset",
    "DatasetVersion",
    "Generation",
    "Item",
    "Layer",
    "Message",
    "Request",
    "RunReport",
    "SavedScene",
    "Version",
]
