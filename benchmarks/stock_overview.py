"""The overview's picture in stock Manim: a Dot per number, an ImageMobject per plaid.

Prints the seconds per frame of the animation alone, so start-up and building are not held against it.
"""

import sys
import time

import manim as mn
import numpy as np

from grokfilm import api
from grokfilm.assets.theme import load_theme, ramp
from grokfilm.core.layout import dial
from grokfilm.scenes.panels.curves import DRAWN_LOSSES

SECONDS, FPS = 2, 30
run, theme = api.analyse(sys.argv[1]), load_theme()


def point(z: complex) -> np.ndarray:
    return np.array([z.real, z.imag, 0])


class StockOverview(mn.Scene):
    def construct(self) -> None:
        self.progress = mn.ValueTracker(1)
        # Manim draws whatever comes before the first moving mobject only once.
        self.add(mn.Text(f"Learning (a + b) mod {run.modulus}", font_size=30).to_corner(mn.UL))
        centres = [complex(x, 1.8) for x in np.linspace(-5, 5, len(run.clocks))]
        for k, centre in zip(run.clocks, centres, strict=True):
            self.add(mn.Text(f"frequency {k}", font_size=20).move_to(point(centre - 1.3j)))
        self.curves()
        for k, centre in zip(run.clocks, centres, strict=True):
            self.clock(k, centre)
        for slot in range(len(run.neurons)):
            self.plaid(slot, complex(1.5 + 1.45 * (slot % 4), -0.7 - 1.45 * (slot // 4)))
        counter = mn.Integer(0, mob_class=mn.Text).move_to(point(5 + 3.4j))
        self.add(counter.add_updater(lambda number: number.set_value(run.steps[self.index])))
        start = time.perf_counter()
        self.play(self.progress.animate.set_value(len(run.steps) - 1), run_time=SECONDS, rate_func=mn.linear)
        self.per_frame = (time.perf_counter() - start) / (SECONDS * FPS)

    @property
    def index(self) -> int:
        return int(self.progress.get_value())

    def curves(self) -> None:
        axes = mn.Axes((0, run.steps[-1], 5000), (-8, 2, 2), 5, 2.2, tips=False).move_to(point(-3.2 - 1.4j))
        self.add(axes)
        for name in DRAWN_LOSSES:
            corners = axes.c2p(run.steps, np.log10(getattr(run.measures, name))).T
            line = mn.VMobject(stroke_width=3.7)
            self.add(
                line.add_updater(
                    lambda m, corners=corners: m.set_points_as_corners(corners[: self.index + 1])
                )
            )

    def clock(self, k: int, centre: complex) -> None:
        (places, radius), stars = run.clock(k), centre + 1.1 * dial(run.scaled_stars(k))
        places = centre + 1.1 * dial(places)
        dots = mn.VGroup(
            mn.Dot(radius=0.04, color=mn.ManimColor(c)) for c in theme.number_colours(run.modulus)
        )
        dots.add_updater(
            lambda dots: [dot.move_to(point(z)) for dot, z in zip(dots, places[self.index], strict=True)]
        )
        star = mn.Star(outer_radius=0.13, fill_opacity=1, color=theme.accent)
        ring = mn.Circle(0.15, mn.WHITE).move_to(point(centre + 1.1 * radius * dial(run.ring(k))))
        self.add(dots, ring, star.add_updater(lambda star: star.move_to(point(stars[self.index]))))

    def plaid(self, slot: int, centre: complex) -> None:
        colours, order = (255 * ramp(theme.positive)).astype(np.uint8), run.plaid_order(slot)
        image = mn.ImageMobject(np.zeros((run.modulus, run.modulus, 3), np.uint8))

        def repaint(image: mn.ImageMobject) -> None:
            shades = run.plaid_shades(run.neuron_inputs[self.index].astype(np.float32))[slot]
            image.pixel_array[..., :3] = colours[(255 * shades[order][:, order].T).astype(int)]

        self.add(image.scale_to_fit_height(1.35).move_to(point(centre)).add_updater(repaint))


if __name__ == "__main__":
    settings = {"pixel_width": 1920, "pixel_height": 1080, "frame_rate": FPS, "disable_caching": True}
    with mn.tempconfig(settings | {"progress_bar": "none", "verbosity": "ERROR"}):
        scene = StockOverview()
        scene.render()
    print(scene.per_frame)
