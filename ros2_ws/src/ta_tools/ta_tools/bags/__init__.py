"""Writing and reading rosbag2 recordings, and finding out what happens in them."""
