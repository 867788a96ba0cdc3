"""Talks to the running nodes. Start them with `./ta up`."""

from ta_tools.robot import Robot

with Robot() as robot:
    print(robot.do("put the red cube on the blue cube").message)
    print(robot.ask("what is on the blue cube?").message)

    task = robot.start("sort the cubes by colour")
    for feedback in task:
        print(f"{feedback.progress:.0%}", feedback.subgoal)
        if feedback.progress > 0:
            task.cancel()
    print(task.result().code.name)
