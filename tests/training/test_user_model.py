import pytest

from grokfilm.core.own_code import code_digest
from grokfilm.training.user_model import UserModel


@pytest.mark.parametrize(
    ("line", "file"),
    [("import my_sizes", "my_sizes.py"), ("from my_parts import my_sizes", "my_parts/my_sizes.py")],
)
def test_an_edit_to_a_file_that_the_model_imports_is_seen_and_used(tmp_path, line, file):
    model, neighbour = tmp_path / "model.py", tmp_path / file
    model.write_text(f"import torch\n{line}\ndef Model(): return torch.nn.Linear(my_sizes.WIDTH, 1)")
    neighbour.parent.mkdir(exist_ok=True)
    digests = []
    for text, width in (("WIDTH = 3", 3), ("WIDTH = 3  # Three.", 3), ("WIDTH = 4  # Three.", 4)):
        neighbour.write_text(text)
        digests.append(code_digest(model))
        assert UserModel.load(f"{model}:Model").build().in_features == width
    assert digests[0] == digests[1] != digests[2]
