"""Reads what a config or an optimiser says about a run, and whether its model is the paper's."""

import math
from collections.abc import Mapping
from typing import Any

from ...core.errors import UserError
from ..layouts import GIVE_MODEL
from .containers import Config
from .saved import Saved, first_of

SPELLINGS = {
    "modulus": ("p", "modulus", "prime"),
    "operation": ("fn_name", "operation", "op"),
    "train_fraction": ("frac_train", "train_fraction", "train_frac", "training_fraction"),
    "seed": ("init_seed", "model_seed", "seed"),
    "split_seed": ("split_seed", "data_seed"),
    "lr": ("lr", "learning_rate"),
    "heads": ("n_heads", "num_heads"),
    "weight_decay": ("weight_decay", "wd"),
}
OTHER_NAMES = {
    "add": ("+", "x+y", "addition"),
    "subtract": ("-", "x-y", "sub", "subtraction"),
    "multiply": ("*", "x*y", "mul", "mult", "multiplication"),
    "divide": ("/", "x/y", "div", "division"),
    "random": ("rand",),
}
OPERATION_NAMES = {other: name for name, others in OTHER_NAMES.items() for other in others}
OFF = (None, False)
# Differences that leave no tensor behind: (config keys, the values that suit, what our model has).
ARCHITECTURE = (
    (("act_type", "act_fn", "activation"), ("relu",), "a ReLU activation"),
    (("use_ln", "normalization_type"), OFF, "no LayerNorm"),
    (("num_layers", "n_layers"), (1,), "one layer"),
    (("positional_embedding_type",), ("standard",), "learned positions"),
    (("parallel_attn_mlp", "gated_mlp", "attn_only"), OFF, "a plain MLP after the attention"),
    (("use_local_attn",), OFF, "attention over all three tokens"),
    (("final_rms", "use_qk_norm", "post_embedding_ln"), OFF, "no norms"),
    (("use_attn_scale",), (True,), "attention scores divided by √d_head"),
    (("attn_scores_soft_cap", "output_logits_soft_cap"), (*OFF, -1), "no soft cap"),
)


def read_config(config: object, saved: Saved, where: str) -> None:
    config = vars(config) if isinstance(config, Config) else config
    if not isinstance(config, Mapping):
        raise UserError(f"{where}: config is a {type(config).__name__}, not a dict of settings.")
    # The model's settings are often a config inside the config.
    inner = [vars(value) if isinstance(value, Config) else value for value in config.values()]
    entries = [entry for part in (*inner, config) if isinstance(part, Mapping) for entry in part.items()]
    plain = {key: value for key, value in entries if isinstance(value, str | int | float)}
    saved.configs[where] = plain
    stated = {name: plain[key] for name, keys in SPELLINGS.items() if (key := first_of(plain, *keys))}
    if "operation" in stated:
        stated["operation"] = OPERATION_NAMES.get(str(stated["operation"]), stated["operation"])
    if "act_fn" in plain:
        # TransformerLens' seed is that of the weights alone.
        stated["shuffle"] = "torch"
    elif "seed" in plain:
        stated.setdefault("split_seed", plain["seed"])
    saved.stated |= stated


def read_optimiser(state: object, saved: Saved) -> None:
    """An optimiser holds what was used, and a config only what was meant."""
    groups = state.get("param_groups") if isinstance(state, Mapping) else None
    groups = [group for group in groups if isinstance(group, Mapping)] if isinstance(groups, list) else []
    for name, keys in {"lr": ("initial_lr", "lr"), "weight_decay": ("weight_decay",)}.items():
        values = [group[key] for group in groups if (key := first_of(group, *keys))]
        if values and all(isinstance(value, int | float) for value in values):
            used = max(values)
            if saved.stated.get(name, used) != used:
                saved.notes.append(
                    f"The config says {name} {saved.stated[name]}, but the optimiser used {used:g}."
                )
            saved.stated[name] = used


def updates_made(optimiser: Any) -> object:
    """Adam's count, or None."""
    state = optimiser.get("state") if isinstance(optimiser, Mapping) else None
    first = next(iter(state.values()), None) if isinstance(state, Mapping) else None
    return first.get("step") if isinstance(first, Mapping) else None


def check_is_papers_model(config: Mapping[str, Any], where: str) -> None:
    def refuse(key: str, ours: str) -> UserError:
        said = f"{where} has {key} = {config[key]!r} in its config"
        return UserError(f"{said}, and the paper's model has {ours}. {GIVE_MODEL}")

    for keys, suitable, ours in ARCHITECTURE:
        for key in filter(config.__contains__, keys):
            if (config[key].lower() if isinstance(config[key], str) else config[key]) not in suitable:
                raise refuse(key, ours)
    scale, d_head = config.get("attn_scale"), config.get("d_head")
    is_set = isinstance(scale, int | float) and isinstance(d_head, int) and scale > 0
    if is_set and not math.isclose(config["attn_scale"] ** 2, config["d_head"], rel_tol=1e-6):
        raise refuse("attn_scale", "attention scores divided by √d_head")
