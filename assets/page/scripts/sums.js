// The sums to pick from, and the model's answer to the one that is picked.

import { makeBars } from "plot";
import { onPoint } from "pointer";
import { run, writtenAs } from "run";
import { change, watch } from "state";
import { colour } from "theme";

const p = run.modulus;
const list = document.getElementById("sums");
const buttons = [...document.querySelectorAll("#sums input")];
const write = (id, text) => (document.getElementById(id).textContent = text);

function styled(textContent, className) {
  return Object.assign(document.createElement("span"), { textContent, className });
}

function showQuestion({ sum }) {
  const { a, b, answer, trained } = run.sums[sum];
  const { equals, noun } = run.words;
  buttons[sum].checked = true;
  const [chip, frame] = [buttons[sum], list].map((element) => element.getBoundingClientRect());
  if (chip.left < frame.left || chip.right > frame.right) list.scrollLeft += chip.left - frame.left - frame.width / 2;
  write("kind", run.hasSplit ? `${trained ? "Training" : "Unseen"} ${noun}` : noun);
  const parts = [...writtenAs(a, b, styled), ` ${equals} ${answer}`];
  if (run.wraps) parts.push(" ", styled(`mod ${p}`, "modulus"));
  document.getElementById("question").replaceChildren(...parts);
}

function showAnswer({ frame, sum }) {
  const isRight = (i) => frame.guesses[i] === run.sums[i].answer;
  buttons.forEach((button, i) => button.parentNode.classList.toggle("right", isRight(i)));
  write("guess", frame.guesses[sum]);
  write("mark", isRight(sum) ? "right" : "wrong");
  write("confidence", frame.confidence[sum]);
}

export function showSums() {
  buttons.forEach((button, sum) => button.addEventListener("change", () => change({ sum })));
  watch(["sum"], showQuestion);
  watch(["frame", "sum"], showAnswer, list.parentNode);

  const answers = Array.from({ length: p }, (_, answer) => answer);
  const fills = [() => `${colour("muted")}a0`, () => colour("accent")];
  const y = { range: run.scoreRange, space: 22, size: 34 };
  const bars = makeBars(document.getElementById("scores"), answers, fills, { y, top: 6 });
  const { plot } = bars;
  const ring = plot.over.appendChild(Object.assign(document.createElement("i"), { className: "marker" }));
  onPoint(plot.over, (x) => `answer ${bars.placeAt(x)}`);
  function showScores({ frame, sum }) {
    const scores = answers.map((answer) => frame.scores[sum * p + answer] * run.scoreUnit);
    const [{ answer }, [low, high]] = [run.sums[sum], run.scoreRange];
    bars.draw(scores, [frame.guesses[sum]]);
    ring.style.left = `${(100 * (answer + 0.5)) / p}%`;
    ring.style.top = `${(100 * (high - scores[answer])) / (high - low)}%`;
  }
  watch(["frame", "sum"], showScores, plot.root);
}
