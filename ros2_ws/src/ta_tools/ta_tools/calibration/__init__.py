"""Finding the pose of a camera from views of a marker, which the arm moves or looks at."""
