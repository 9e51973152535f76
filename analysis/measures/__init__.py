"""A file for each measure. To add one, write a subclass of `model.measurer.Measurer` in a new file here."""

import pkgutil


def module_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))
