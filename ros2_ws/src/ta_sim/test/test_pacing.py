from ta_sim.pacing import Pacer


def steps_at(pacer, wall):
    steps = 0
    while pacer.may_step(wall, 0.0) and steps < 100:
        pacer.stepped(wall)
        steps += 1
    return steps


def test_real_time_catches_up_only_a_little():
    pacer = Pacer(0.03, real_time=True)
    steps_at(pacer, 0.0)
    assert sum(steps_at(pacer, wall / 100) for wall in range(1, 301)) == 100
    assert steps_at(pacer, 60.0) == 5


def test_unthrottled_waits_for_the_slowest_follower_but_not_for_a_dead_one():
    pacer = Pacer(0.02, real_time=False)
    assert steps_at(pacer, 0.0) == 100
    pacer.allow(0.0, "quick", until=9.0)
    pacer.allow(0.0, "slow", until=5.0)
    assert pacer.may_step(1.0, 5.0) and not pacer.may_step(1.0, 5.02)
    assert pacer.may_step(60.0, 20.0)
