"""Message conversions, QoS, and starting and stopping a node."""
