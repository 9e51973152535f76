"""An analysis in a few lines for people."""

from .clocks import ClockView
from .curves import CurveView

FINAL_LOSSES = {
    "train": "Final training loss",
    "test": "Final test loss",
    "all_pairs": "Final loss, all pairs",
}


class SummaryView(CurveView, ClockView):
    def __repr__(self) -> str:
        return f"Analysis of {self.folder}\n{self.summary()}"

    def summary(self) -> str:
        rows = {"Outcome": self.story.outcome.value}
        if self.method:
            rows["Method"] = self.method
        rows |= self._extent() | self._timeline() | self._final_values() | self._featured()
        return "\n".join(f"{name:<23}{value}" for name, value in rows.items())

    def _extent(self) -> dict[str, str]:
        steps, dated = self.steps, self.story.dated
        if not self.has("logits"):
            return {"Checkpoints": f"none; a log to step {steps[-1]:,}"}
        rows = {"Checkpoints": f"{len(steps):,}, to step {steps[-1]:,}" if dated else "1, of an unknown step"}
        if self.uses_every_frequency:
            rows["Key frequencies"] = f"all {len(self.key_frequencies)}"
        elif self.has("ring"):
            rows["Key frequencies"] = ", ".join(map(str, self.key_frequencies)) or "none"
        else:
            rows["Key frequencies"] = f"none: {self.lacks('ring')}"
        if dated:
            rows["Reference step"] = f"{steps[self.reference]:,}"
        return rows

    def _timeline(self) -> dict[str, str]:
        story, rows = self.story, {}
        if self.has("logits") and not self.has("split"):
            return {"Split": "unknown, so training and test pairs cannot be told apart"}
        milestones = {
            "train": ("99% on training pairs", story.fitted, story.fitted_step),
            "test": ("99% on test pairs", story.generalised, story.grokking_step),
        }
        for pairs, (label, is_reached, step) in milestones.items():
            if is_reached:
                rows[label] = "reached" if step is None else f"by step {step:,}"
            else:
                rows[label] = "not reached" if self.has(f"{pairs}_accuracy") else "not shown by the log"
        for phase in story.phases:
            if phase.end > phase.start:
                ending = "" if phase.finished else ", where the run ends"
                rows[phase.name.capitalize()] = f"steps {phase.start:,} to {phase.end:,}{ending}"
        return rows | {"Boundary rule": story.rule}

    def _final_values(self) -> dict[str, str]:
        rows = {}
        for pairs, label in FINAL_LOSSES.items():
            loss, accuracy = f"{pairs}_loss", f"{pairs}_accuracy"
            if self.has(loss):
                rows[label] = f"{self._final(loss):.3g}"
                if pairs != "train" and self.has(accuracy):
                    rows[label] += f" (accuracy {self._final(accuracy):.1%})"
        return rows

    def _final(self, name: str) -> float:
        """NaN for a network that has diverged, whose curve ends earlier."""
        is_measured = self.has("logits") and name in self.measures.curves
        return self.measures.curves[name][-1] if is_measured else self.logged[name].values[-1]

    def _featured(self) -> dict[str, str]:
        table, rows = self.arithmetic, {}
        if self.has("logits"):
            modulo = f" (mod {table.modulus})" if table.is_modular else ""
            rows[f"Featured {table.words.noun}"] = table.written(*self.pair, self.answer) + modulo
        if self.neurons:
            rows["Featured neurons"] = ", ".join(map(str, self.neurons))
        return rows
