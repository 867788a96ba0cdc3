"""The household objects that the stack is developed on. Millimetres."""

from ta_sim.household.forms import box, lathe, lying, rod, slab, smooth, tube, vessel
from ta_sim.household.labels import Label
from ta_sim.household.thing import BLACK, WHITE, Thing, tin
from ta_sim.meshes import Mesh


def mug() -> Mesh:
    path = [(32, 0, 66), (48, 0, 68), (58, 0, 46), (48, 0, 22), (32, 0, 18)]
    return vessel((33, 34), 82, 4, WHITE, "#dcdad2") + tube(path, [5.5], WHITE, 3)


def soup_can() -> Mesh:
    label = Label(WHITE, 0.7).band(0, 0.5, "#c8171e").text("Tomato", 0.24, 0.18, WHITE)
    label.disc(0.5, 0.5, 0.1, "#d9a520").text("SOUP", 0.76, 0.24, "#b3141a")
    return tin(33, 100, label.band(0.92, 0.95, "#d9a520").tiled(3))


def ketchup() -> Mesh:
    label = Label("#b5160f", 0.75).patch(0.14, 0.25, 0.86, 0.85, WHITE)
    label.text("KETCHUP", 0.38, 0.115, BLACK).disc(0.5, 0.64, 0.13, "#d81e14")
    label.disc(0.5, 0.52, 0.04, "#2c8a2c")
    body = lathe([(0, 0), (25, 0), (28, 5), (28, 84), (0, 84)], label.tiled(3))
    shoulder = lathe([(28, 84), (25, 96), (18, 112), (13, 128), (0, 128)], "#b5160f")
    return body + shoulder + rod(15, 128, 148, WHITE)


def tea_box() -> Mesh:
    def face(aspect: float) -> Label:
        label = (
            Label("#1f7a3a", aspect).band(0.8, 1, "#e8d27a").text("GREEN", 0.17, 0.22, "#e8d27a")
        )
        return label.text("TEA", 0.52, 0.48, WHITE)

    return box((105, 60, 58), face(1.75), face(1.8), face(1.05))


def apple() -> Mesh:
    skin = Label("#b8181c", 3).fade(0.16, -0.05, "#c9b23a").fade(0.6, 1.3, "#7c0f14")
    profile = [(0, 4), (12, 0), (26, 11), (33, 32), (30, 52), (15, 61), (0, 53)]
    stalk = tube([(0, 0, 52), (1, 0, 61), (4, 0, 68)], [1.6, 2], "#4a3018", 1)
    return lathe(smooth(profile, 19), skin.speckle(90, 0.007, "#d8623a")) + stalk.trim()


def banana() -> Mesh:
    skin = Label("#f0cf35").fade(0.2, 0.05, "#9aa52c").band(0, 0.03, "#3d2c14")
    for x in (0.1, 0.35, 0.6, 0.85):
        skin.line([(x, 0.1), (x, 1)], 0.015, "#cfa922")
    skin.speckle(14, 0.008, "#7a5518").band(0.965, 1, "#3d2c14")
    path = [(-76, 26, 0), (-44, -1, 0), (0, -11, 0), (44, -1, 0), (80, 32, 0)]
    return tube(path, [4, 13, 16, 17, 17, 17, 16, 14, 6, 5], skin, 5).turned("x", -14.4)


def sponge() -> Mesh:
    def foam(aspect: float) -> Label:
        return Label("#f4d63a", aspect).speckle(260, 0.016, "#c9a41c").speckle(40, 0.03, "#b8931a")

    scourer = Label("#1f6b3a", 1.5).speckle(500, 0.01, "#124524")
    return box((92, 58, 9), scourer) + box((92, 58, 25), foam(1.6), foam(3)).moved(0, 0, 9)


def marker() -> Mesh:
    label = Label(WHITE, 3).text("MARKER", 0.5, 0.62, BLACK).sideways().tiled(3)
    cap = lathe([(0, 84), (10.5, 84), (10.5, 120), (8, 130), (0, 130)], "#1840c0")
    clip = box((4, 5, 32), "#12308f").moved(-11, 0, 90).trim()
    return lying(rod(8, -8, 0, "#1840c0") + rod(10, 0, 84, label) + cap + clip)


def book() -> Mesh:
    cover = Label("#1d3a78", 0.72).patch(0.1, 0.12, 0.9, 0.46, "#e9dfc0")
    cover.text("THE SEA", 0.23, 0.13, "#1d3a78").text("a novel", 0.37, 0.09, "#1d3a78")
    cover.disc(0.5, 0.68, 0.12, "#d9a520").text("VOLUME ONE", 0.9, 0.06, WHITE)
    pages = Label("#efe9d6").band(0.4, 0.55, "#d4cdb6").tiled(1, 4)
    boards = box((112, 156, 2.5), "#1d3a78") + box((112, 156, 2.5), cover, "#1d3a78").moved(
        0, 0, 22
    )
    spine = box((3, 156, 24), "#1d3a78").moved(-55, 0, 0)
    whole = (boards + spine + box((108, 150, 22), pages)).trim()
    return Mesh(whole.surfaces, box((112, 156, 24.5), WHITE).pieces)


def plate() -> Mesh:
    glaze = Label(WHITE)
    for radius, color in ((0.48, "#2a55b0"), (0.445, WHITE), (0.425, "#2a55b0"), (0.415, WHITE)):
        glaze.disc(0.5, 0.5, radius, color)
    glaze.disc(0.5, 0.5, 0.33, "#dedcd4").disc(0.5, 0.5, 0.31, WHITE)
    return vessel((60, 88), 16, 4, WHITE, glaze)


def tray() -> Mesh:
    wood = Label("#b98548", 1.4)
    for k in range(14):
        wood.line([(0, k / 14), (0.4, k / 14 + 0.015), (1, k / 14 - 0.01)], 0.008, "#94652f")
    grips = [slab((12, 56, 5), 5, 1, "#6b4520").moved(x, 0, 19) for x in (-103, 103)]
    return vessel((12, 18), 24, 5, "#8a5c2b", wood, core=(84, 56)) + grips[0] + grips[1]


def basket() -> Mesh:
    def weave(across: int, down: int) -> Label:
        tile = Label("#6e4a1e").patch(0.03, 0.06, 0.66, 0.44, "#d2a560")
        tile.patch(0.53, 0.56, 1, 0.94, "#c29450").patch(0, 0.56, 0.16, 0.94, "#c29450")
        tile.image = tile.image.resize((24, 16))
        return tile.tiled(across, down)

    rim = lathe([(84, 48), (88, 50), (88, 54), (84, 56), (80, 54), (80, 50)], weave(30, 1))
    return vessel((68, 85), 54, 5, weave(20, 4), weave(8, 11)) + rim.trim()


DEVELOPMENT = (
    Thing(mug, ("mug", "white mug", "coffee mug"), "white", 0.22),
    Thing(soup_can, ("soup can", "can of soup", "tomato soup"), "red", 0.35),
    Thing(ketchup, ("ketchup bottle", "ketchup", "bottle of ketchup"), "red", 0.25),
    Thing(tea_box, ("tea box", "box of tea", "green box"), "green", 0.08),
    Thing(apple, ("apple", "red apple"), "red", 0.14),
    Thing(banana, ("banana",), "yellow", 0.11),
    Thing(sponge, ("sponge", "yellow sponge"), "yellow", 0.02),
    Thing(marker, ("marker", "marker pen"), "white", 0.02),
    Thing(book, ("book", "blue book"), "blue", 0.3, "on"),
    Thing(plate, ("plate", "white plate"), "white", 0.3, "on"),
    Thing(tray, ("tray", "wooden tray"), "brown", 0.3, "in"),
    Thing(basket, ("basket", "wicker basket"), "brown", 0.2, "in"),
)
