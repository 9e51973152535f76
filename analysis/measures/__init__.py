"""A file for each measure. To add one, write a subclass of `model.measurer.Measurer` in a new file here."""

import pkgutil


def measure_modules() -> list[str]:
    """Their names, such as "analysis.measures.losses". No import names them, so a key for the code must."""
    return sorted(f"analysis.measures.{module.name}" for module in pkgutil.iter_modules(__path__))
