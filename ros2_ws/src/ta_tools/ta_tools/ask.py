"""`./ta ask`: a question for the running nodes. The exit status is the answer's error code."""

import argparse
import sys

from rclpy.client import Client as ServiceClient
from ta_bringup.arguments import absolute_namespace
from ta_core.errors import ErrorCode
from ta_interfaces.srv import Ask

from ta_tools.client import Client
from ta_tools.launch_arguments import add_launch_arguments

_DISCOVERY = 3.0
_PATIENCE = 120.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", help='such as "what is on the red cube?"')
    parser.add_argument("--wait", type=float, default=60, help="seconds to wait for the nodes")
    add_launch_arguments(parser, ("namespace", "discovery"))


def main(args: argparse.Namespace) -> int:
    try:
        namespace = absolute_namespace(args.namespace)
    except ValueError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    with Client(namespace, discovery=args.discovery) as client:
        reply = ask(client, args.question, args.wait)
    if reply is None:
        print(f"error: nothing answers `ask` in {namespace}", file=sys.stderr)
        return ErrorCode.NO_RESPONSE
    code = ErrorCode(reply.error_code)
    print(reply.message if reply.success else f"{code.name} ({code}): {reply.message}")
    return code


def ask(client: Client, question: str, wait: float) -> Ask.Response | None:
    """None if the service does not appear within `wait` seconds, or goes silent."""
    service: ServiceClient = client.node.create_client(Ask, "ask")
    if not client.spin_until(service.service_is_ready, min(_DISCOVERY, wait)):
        print(
            "Waiting for the nodes; `./ta up --palme-weights FOLDER` starts them.", file=sys.stderr
        )
        if not client.spin_until(service.service_is_ready, wait - _DISCOVERY):
            return None
    # A shell can pass bytes that are not text, and a ROS string cannot hold those.
    reply = service.call_async(Ask.Request(question=question.encode(errors="replace").decode()))
    client.spin_until(lambda: reply.done() or not service.service_is_ready(), _PATIENCE)
    return reply.result() if reply.done() else None
