"""The household objects of `ta bench objects`. Tune nothing on them. Millimetres."""

from itertools import product

import numpy as np

from ta_sim.household.forms import ball, box, lathe, lying, rod, slab, smooth, tube, vessel
from ta_sim.household.labels import Label
from ta_sim.household.thing import BLACK, STEEL, WHITE, Thing, ring_pull, tin
from ta_sim.meshes import Mesh


def teacup() -> Mesh:
    path = [(29, 0, 48), (45, 0, 51), (52, 0, 36), (40, 0, 19), (25, 0, 15)]
    glaze = Label("#2450b8", 3).band(0.1, 0.17, WHITE)
    return vessel((24, 34), 60, 3.5, glaze, WHITE) + tube(path, [4.5], "#2450b8", 3)


def cola_can() -> Mesh:
    label = Label("#d0121b", 0.62).text("Cola", 0.42, 0.27, WHITE)
    label.line(
        [(x, 0.72 + 0.05 * np.sin(2 * np.pi * x)) for x in np.linspace(0, 1, 17)], 0.04, WHITE
    )
    body = lathe([(0, 0), (26, 0), (32, 7), (32, 102), (27, 112), (0, 112)], label.tiled(3))
    top = lathe([(27, 111), (27.5, 114), (25, 114), (24, 112.3), (0, 112.3)], STEEL)
    return body + (top + ring_pull(112.3).moved(5, 0, 0)).trim()


def tuna_can() -> Mesh:
    label = Label("#1858a8", 2).text("TUNA", 0.5, 0.62, WHITE).band(0.86, 1, "#f0c020")
    return tin(33, 36, label.tiled(3))


def mustard() -> Mesh:
    label = Label("#f2c80f", 0.9).patch(0.1, 0.3, 0.9, 0.76, WHITE).band(0.76, 0.8, "#1c3f9c")
    label.text("MUSTARD", 0.44, 0.14, "#c8171e").text("yellow", 0.63, 0.13, "#1c3f9c")
    profile = [(0, 0), (27, 0), (30, 5), (30, 84), (24, 100), (14, 108), (0, 108)]
    nozzle = lathe([(7, 122), (3, 140), (0, 140)], "#e8b80c")
    return (
        lathe(profile, label.tiled(2)).scaled((1.15, 0.75, 1))
        + rod(14, 108, 122, "#e8b80c")
        + nozzle
    )


def water_bottle() -> Mesh:
    label = Label("#b9dcee", 0.62).band(0.25, 0.62, "#1668c4").text("WATER", 0.43, 0.15, WHITE)
    for y in (0.08, 0.16, 0.72, 0.8, 0.88):
        label.band(y, y + 0.02, "#8fbcd6")
    body = lathe([(0, 0), (24, 0), (28, 5), (28, 100), (0, 100)], label.tiled(3))
    shoulder = lathe([(28, 100), (26, 112), (19, 125), (12, 133), (12, 138)], "#b9dcee")
    return body + shoulder + rod(14.5, 138, 152, "#1668c4")


def pill_bottle() -> Mesh:
    label = Label("#d9741a", 1.1).patch(0.08, 0.2, 0.92, 0.85, WHITE).text("Rx", 0.38, 0.28, BLACK)
    label.patch(0.2, 0.6, 0.8, 0.63, "#555555").patch(0.2, 0.72, 0.7, 0.75, "#555555")
    ribs = Label(WHITE, 0.1).patch(0, 0.1, 0.4, 1, "#cfcec8").tiled(24)
    return rod(20, 0, 62, label.tiled(2)) + rod(23, 62, 76, ribs)


def jam_jar() -> Mesh:
    label = (
        Label("#6e0f22", 1.1)
        .patch(0.1, 0.25, 0.9, 0.85, "#f7efd8")
        .text("JAM", 0.47, 0.32, "#8e1228")
    )
    label.disc(0.5, 0.73, 0.08, "#d01c2c")
    cloth = Label(WHITE).patch(0, 0, 0.5, 1, "#e58a8a").band(0, 0.5, "#e58a8a")
    cloth.patch(0, 0, 0.5, 0.5, "#c8171e").image = cloth.image.resize((24, 24))
    lid = lathe([(30, 66), (30, 78), (0, 78)], cloth.tiled(6, 6), flat=True)
    return lathe([(0, 0), (29, 0), (32, 4), (32, 58), (27, 66), (0, 66)], label.tiled(3)) + lid


def milk_carton() -> Mesh:
    face = Label(WHITE, 0.62).band(0.62, 1, "#1c62c0").text("MILK", 0.3, 0.23, "#1c62c0")
    roof = box((56, 56, 22), WHITE, Label("#1c62c0", 1.6).text("MILK", 0.55, 0.5, WHITE), WHITE)
    gable = roof.warped(lambda p: p * np.c_[np.ones(len(p)), 1 - p[:, 2] / 23.5, np.ones(len(p))])
    body = box((56, 56, 92), WHITE, face.disc(0.5, 0.66, 0.12, WHITE))
    return body + gable.moved(0, 0, 92) + box((56, 3, 9), WHITE).moved(0, 0, 113)


def cracker_box() -> Mesh:
    face = Label("#cf1b1b", 0.85).text("CRACKERS", 0.2, 0.15, WHITE)
    for x, y in ((0.3, 0.58), (0.68, 0.56), (0.5, 0.76)):
        face.disc(x, y, 0.16, "#b9791f").disc(x, y, 0.145, "#eebb58")
        for dx, dy in product((-0.06, 0.06), repeat=2):
            face.disc(x + dx, y + dy, 0.012, "#8a5614")
    top = Label("#cf1b1b", 2.2).text("CRACKERS", 0.5, 0.38, WHITE)
    return box((100, 44, 120), top, face, Label("#cf1b1b", 0.4).patch(0.15, 0.3, 0.85, 0.9, WHITE))


def toothpaste() -> Mesh:
    label = Label(WHITE, 3).band(0, 0.22, "#18a0c8").band(0.78, 1, "#d01c2c")
    label.text("Toothpaste", 0.5, 0.5, "#14408f").sideways().tiled(2)
    body = lathe([(17, 0), (17, 60), (17, 115), (9, 122), (0, 122)], label).turned("z", 90)
    flattened = body.warped(
        lambda p: p * np.c_[0.08 + p[:, 2] / 130, 1.4 - p[:, 2] / 290, np.ones(len(p))]
    )
    return lying(flattened + rod(11, 122, 140, "#d01c2c")).turned("y", -7.4)


def soap() -> Mesh:
    return slab((84, 54, 28), 20, 9, Label("#f2a9c0", 1.55).text("SOAP", 0.5, 0.36, "#c9718f"))


def lemon() -> Mesh:
    profile = [(0, -41), (6, -36), (20, -25), (27, 0), (20, 25), (6, 36), (0, 42)]
    return lying(lathe(smooth(profile, 17), Label("#f5dc1e", 2).speckle(500, 0.006, "#dcc010")))


def orange() -> Mesh:
    peel = Label("#f5841a", 3).speckle(1200, 0.006, "#d96c0c")
    return ball(32, peel).scaled((1, 1, 0.93)) + rod(3, 28, 30.5, "#56682a").trim()


def pear() -> Mesh:
    skin = Label("#a9bd3a", 2).fade(0.4, 1.2, "#c9bb3c").speckle(200, 0.006, "#7d7a26")
    body = lathe([(0, 0), (14, 0), (25, 7), (31, 20), (31, 32), (26, 45), (19, 55)], skin)
    neck = lathe([(19, 55), (15, 66), (12.5, 77), (8, 84), (0, 86)], "#a9bd3a")
    return body + neck + tube([(0, 0, 84), (1, 0, 93), (6, 0, 101)], [1.8], "#4a3018", 1).trim()


def carrot() -> Mesh:
    skin = Label("#ee7418").patch(0.1, 0.4, 0.6, 0.5, "#c85a10").tiled(1, 9)
    root = lathe([(0, 0), (3, 2), (9, 45), (14, 100), (15, 118), (10, 126), (0, 127)], skin)
    for y in (-14, 0, 14):
        root += tube(
            [(0, 0, 124), (0, y / 3, 142), (0, y, 162)], [2.5, 3, 5, 2], "#3c8f2c", 1
        ).trim()
    return lying(root).turned("y", -5.5)


def cucumber() -> Mesh:
    skin = (
        Label("#1f5a22", 0.2).patch(0, 0, 0.22, 1, "#4d8a38").tiled(7).speckle(80, 0.006, "#8fb860")
    )
    return tube([(-80, 6, 0), (0, -4, 0), (80, 6, 0)], [7, 17, 18, 18, 18, 18, 18, 18, 17, 7], skin)


def tennis_ball() -> Mesh:
    seam = [(x, 0.5 + 0.34 * np.sin(4 * np.pi * x)) for x in np.linspace(0, 1, 65)]
    return ball(32.5, Label("#cfe22e", 3).speckle(900, 0.006, "#bcd024").line(seam, 0.05, WHITE))


def screwdriver() -> Mesh:
    grip = Label("#d41c1c", 0.2).patch(0, 0.25, 0.4, 0.9, BLACK).tiled(5)
    handle = lathe([(0, 0), (10, 1), (14, 8), (14, 66), (11, 82), (0, 82)], grip)
    return lying(handle + rod(3.2, 82, 152, STEEL) + box((2, 8, 14), "#6a6d72").moved(0, 0, 150))


def flashlight() -> Mesh:
    grip = Label("#24262a", 0.7).band(0.3, 0.36, "#55585e").tiled(1, 8)
    head = lathe([(14, 92), (21, 110), (21, 128), (0, 128)], "#24262a")
    front = rod(21.5, 124, 130, STEEL) + rod(18, 129, 130.5, "#fbf6cf")
    switch = ball(6, "#d41c1c").moved(-12, 0, 76)
    return lying(rod(14, 0, 92, grip) + head + (front + switch).trim()).turned("y", -3.6)


def battery() -> Mesh:
    label = Label(BLACK, 1.8).patch(0.66, 0, 1, 1, "#c47a34").text("1.5V", 0.5, 0.5, WHITE, 0.33)
    label.text("+", 0.5, 0.6, BLACK, 0.83).sideways().tiled(3)
    return lying(
        rod(16.5, 0, 59, label) + (rod(14, 58, 59.4, STEEL) + rod(5, 59, 62, STEEL)).trim()
    )


def puzzle_cube() -> Mesh:
    def face(seed: int) -> Label:
        label, rng = Label(BLACK), np.random.default_rng(seed)
        for x, y in product(np.arange(3) / 3, repeat=2):
            color = rng.choice(["#d41c1c", "#1848c8", "#18a040", "#f5d814", "#f5841a", WHITE])
            label.patch(x + 0.035, y + 0.035, x + 0.3, y + 0.3, str(color))
        return label

    return box((56, 56, 56), face(1), face(2), face(3))


def rubber_duck() -> Mesh:
    duck = ball(26, "#f8d414").scaled((1.35, 1, 0.8)) + rod(17, -22, -14, "#f8d414")
    duck += ball(17, "#f8d414").moved(16, 0, 28)
    beak = ball(9, "#f0641a").scaled((1.2, 1, 0.4)).moved(33, 0, 25)
    tail = ball(10, "#f8d414").scaled((1.5, 1, 0.7)).turned("y", 40).moved(-32, 0, 11)
    eyes = ball(3, BLACK).moved(26, 9, 36) + ball(3, BLACK).moved(26, -9, 36)
    return duck + (beak + tail + eyes).trim()


def remote() -> Mesh:
    keys = Label("#202124", 3.3).disc(0.07, 0.28, 0.11, "#d41c1c").disc(0.62, 0.5, 0.32, "#8a8d94")
    keys.disc(0.62, 0.5, 0.14, "#202124")
    for x, y in product((0.17, 0.26, 0.35, 0.44), (0.24, 0.5, 0.76)):
        keys.disc(x, y, 0.085, "#cfd1d6")
    for k, color in enumerate(("#d41c1c", "#18a040", "#f5d814", "#1848c8")):
        keys.patch(0.8, 0.14 + 0.19 * k, 0.85, 0.28 + 0.19 * k, color)
    return slab((148, 45, 19), 12, 4, keys)


def hammer() -> Mesh:
    shaft = lying(rod(10, 0, 150, "#c8965a") + rod(11.5, 0, 66, BLACK))
    head = box((22, 44, 22), "#7d8187").moved(156, 0, -11)
    face = rod(11.5, 22, 40, "#9a9ea4").turned("x", 90).moved(156, 0, 0)
    claw = tube([(156, 18, 0), (153, 36, 0), (142, 52, 0)], [10, 7, 2], "#7d8187", 1)
    return shaft + head + face + claw


def saucepan() -> Mesh:
    handle = slab((76, 20, 9), 8, 3, BLACK).moved(108, 0, 44)
    return vessel((70, 74), 56, 4, "#b01e1e", "#aeb1b6") + handle


def cardboard_box() -> Mesh:
    side = Label("#b98d58", 3).text("FRAGILE", 0.5, 0.4, "#b01e1e").tiled(4)
    floor = Label("#9c7444").band(0.49, 0.51, "#5e4222")
    return vessel((4, 4), 52, 3.5, side, floor, core=(86, 70))


def cutting_board() -> Mesh:
    wood = Label("#dcb377", 1.5)
    for k in range(1, 9):
        wood.band(k / 9, k / 9 + 0.02 + 0.02 * (k % 3), "#c2955a")
    handle = slab((52, 40, 14), 16, 2, Label("#dcb377", 1.3).disc(0.66, 0.5, 0.18, "#4a3a28"))
    return slab((170, 125, 14), 14, 2, wood) + handle.moved(100, 0, 0)


HELD_OUT = (
    Thing(teacup, ("teacup", "blue cup"), "blue", 0.13),
    Thing(cola_can, ("cola can", "can of cola", "soda can"), "red", 0.35),
    Thing(tuna_can, ("tuna can", "tin of tuna"), "blue", 0.13),
    Thing(mustard, ("mustard bottle", "mustard"), "yellow", 0.22),
    Thing(water_bottle, ("water bottle", "bottle of water"), "blue", 0.3),
    Thing(pill_bottle, ("pill bottle", "medicine bottle"), "orange", 0.04),
    Thing(jam_jar, ("jam jar", "jar of jam"), "red", 0.3),
    Thing(milk_carton, ("milk carton", "carton of milk"), "white", 0.3),
    Thing(cracker_box, ("cracker box", "box of crackers"), "red", 0.15),
    Thing(toothpaste, ("toothpaste", "tube of toothpaste"), "white", 0.09),
    Thing(soap, ("soap", "bar of soap"), "pink", 0.1),
    Thing(lemon, ("lemon",), "yellow", 0.1),
    Thing(orange, ("orange", "tangerine"), "orange", 0.13),
    Thing(pear, ("pear", "green pear"), "green", 0.15),
    Thing(carrot, ("carrot",), "orange", 0.06),
    Thing(cucumber, ("cucumber",), "green", 0.15),
    Thing(tennis_ball, ("tennis ball",), "yellow", 0.058),
    Thing(screwdriver, ("screwdriver", "red screwdriver"), "red", 0.07),
    Thing(flashlight, ("flashlight", "black flashlight"), "black", 0.14),
    Thing(battery, ("battery",), "black", 0.13),
    Thing(puzzle_cube, ("puzzle cube", "Rubik's cube"), "red", 0.09),
    Thing(rubber_duck, ("rubber duck", "duck"), "yellow", 0.04),
    Thing(remote, ("remote control", "remote"), "black", 0.1),
    Thing(hammer, ("hammer",), "brown", 0.25),
    Thing(saucepan, ("saucepan", "pan"), "red", 0.45, "in"),
    Thing(cardboard_box, ("cardboard box",), "brown", 0.12, "in"),
    Thing(cutting_board, ("cutting board", "chopping board"), "brown", 0.25, "on"),
)
