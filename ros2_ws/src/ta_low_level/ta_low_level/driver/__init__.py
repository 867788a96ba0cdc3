"""What differs from one robot's driver to the next. Only `connection` and `actions` use ROS."""
