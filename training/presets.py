"""Whole recipes, by name. Each lists only what differs from the paper's."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {}
