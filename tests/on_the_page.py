"""Reading what the interactive page shows, in a tab from browsers.py."""

import numpy as np

# The boxes of every visible run of text, with the words and the colours that it is drawn in.
TEXTS = """(() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) {
        const [node, range] = [walker.currentNode, document.createRange()];
        const element = node.parentElement;
        if (!node.data.trim() || !element.checkVisibility({ visibilityProperty: true })) continue;
        range.selectNode(node);
        const { color } = getComputedStyle(element);
        const scrolls = Boolean(element.closest("#sums"));
        for (const box of range.getClientRects()) {
            found.push({ words: node.data.trim(), color, scrolls, ...box.toJSON() });
        }
    }
    return found;
})()"""


def settle(tab):
    """Views that are out of sight are drawn a moment after the others."""
    tab.next_frames()
    tab.until("document.body.dataset.settled == 'true'")


def shows(tab, step):
    tab.until(f"document.getElementById('step').textContent == '{step:,}'")
    settle(tab)


def pixels(tab, selector, place=0):
    """[x, y, RGB] of a canvas."""
    settle(tab)
    width, values = tab.js(f"""((canvas) => {{
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        return [canvas.width, copy.getImageData(0, 0, canvas.width, canvas.height).data.join()];
    }})(document.querySelectorAll("{selector}")[{place}])""")
    return np.array(values.split(","), int).reshape(-1, width, 4).transpose(1, 0, 2)[..., :3] / 255


def legend(tab, chart):
    return tab.texts(f"#chart-{chart} .legend b")


def words(tab):
    return " ".join(
        tab.js("['header', 'main'].map((part) => document.querySelector(part).innerText).join(' ')").split()
    )


def overlaps(tab):
    """Texts that run into each other, or off the page."""
    texts = [text for text in tab.js(TEXTS) if text["width"] > 0 and not text["scrolls"]]
    left, right = (np.array([text[side] for text in texts]) for side in ("left", "right"))
    # A line's box is taller than its letters.
    top, bottom = (np.array([text["top"] + share * text["height"] for text in texts]) for share in (0.3, 0.7))
    meet = (
        (left[:, None] + 1 < right)
        & (left + 1 < right[:, None])
        & (top[:, None] < bottom)
        & (top < bottom[:, None])
    )
    pairs = [(texts[i]["words"], texts[j]["words"]) for i, j in np.argwhere(np.triu(meet, 1))]
    width = tab.js("innerWidth")
    return pairs + [text["words"] for text in texts if text["right"] > width]
